import { freshPen } from "./dom.js";
import { formatLength, roundStep } from "./numbers.js";
import { between, boxAround, planDistance } from "./vectors.js";

const OVERLAY_SHADOW = "#14161ad0";
const OVERLAY_FONT = "600 13px system-ui, sans-serif";

/** Lines, marks and words over the cloud, for one frame. */
export class Overlay {
  /** @type {Vector[]} In pixels. */
  labelled = [];
  /** @type {{x: number, y: number, width: number}[]} */
  captions = [];

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {import("./camera.js").Camera} camera
   */
  constructor(canvas, camera) {
    this.pen = freshPen(canvas);
    this.camera = camera;
  }

  /**
   * @param {Vector[][]} rings Of positions. Two make a line.
   * @param {string} colour As #rrggbb.
   */
  outline(rings, colour, { width = 2, filled = false, dashed = false } = {}) {
    const { pen, camera } = this;
    const { basis, near } = camera;
    pen.beginPath();
    for (const ring of rings) {
      const viewed = ring.map((position) => camera.toView(position, basis));
      // Cut where it passes behind the eye.
      const pixels = viewed.flatMap((corner, i) => {
        const next = viewed[(i + 1) % viewed.length];
        const kept = corner[2] > near ? [corner] : [];
        const crosses = corner[2] > near !== next[2] > near;
        return crosses ? [...kept, between(corner, next, (near - corner[2]) / (next[2] - corner[2]))] : kept;
      }).map((corner) => camera.toPixel(corner));
      pixels.forEach(([x, y], i) => (i ? pen.lineTo(x, y) : pen.moveTo(x, y)));
      if (ring.length > 2) pen.closePath();
    }
    pen.fillStyle = `${colour}30`;
    if (filled) pen.fill("evenodd");
    pen.setLineDash(dashed ? [5, 5] : []);
    this.stroke(colour, width);
    pen.setLineDash([]);
  }

  /**
   * @param {Vector} position
   * @param {string} colour
   * @param {number} radius
   */
  mark(position, colour, radius, filled = false) {
    const pixel = this.camera.pixelOf(position);
    if (!pixel) return;
    this.pen.beginPath();
    this.pen.arc(pixel[0], pixel[1], radius, 0, 2 * Math.PI);
    this.stroke(colour, 2);
    this.pen.fillStyle = colour;
    if (filled) this.pen.fill();
  }

  /**
   * Just above the position.
   * @param {Vector} position
   * @param {string} text
   * @param {string} colour
   */
  label(position, text, colour) {
    const pixel = this.camera.pixelOf(position);
    const letters = [...text];
    const short = letters.length > 32 ? `${letters.slice(0, 31).join("")}…` : text;
    if (!pixel) return;
    this.write(short, pixel[0], pixel[1] - 16, colour);
    this.labelled.push(pixel);
  }

  /**
   * Whether a short label would stay clear of those so far.
   * @param {Vector} position
   */
  hasRoomAt(position) {
    const pixel = this.camera.pixelOf(position);
    return !!pixel && this.labelled.every((other) => planDistance(pixel, other) > 18);
  }

  /**
   * Just above a shape, unless it would cover an earlier caption.
   * @param {Vector[]} corners
   * @param {string} text
   * @param {string} colour
   */
  caption(corners, text, colour) {
    const pixels = corners.map((corner) => this.camera.pixelOf(corner)).flatMap((pixel) => (pixel ? [pixel] : []));
    if (pixels.length < corners.length) return;
    const { min, max } = boxAround(pixels);
    const [x, y] = [(min[0] + max[0]) / 2, min[1] - 10];
    const { width } = Object.assign(this.pen, { font: OVERLAY_FONT }).measureText(text);
    const covers = this.captions.some((other) =>
      Math.abs(other.x - x) < (other.width + width) / 2 + 4 && Math.abs(other.y - y) < 15);
    if (covers) return;
    this.write(text, x, y, colour);
    this.captions.push({ x, y, width });
  }

  axes() {
    const { pen, camera } = this;
    const [right, up] = camera.basis;
    const [x, y] = [44, camera.height - 44];
    ["x", "y", "z"].forEach((name, axis) => {
      if (Math.hypot(right[axis], up[axis]) < 0.2) return;
      pen.beginPath();
      pen.moveTo(x, y);
      pen.lineTo(x + 22 * right[axis], y - 22 * up[axis]);
      this.stroke("#c3c8d1", 1.5);
      this.write(name, x + 31 * right[axis], y - 31 * up[axis], "#e8eaee");
    });
  }

  /**
   * Only without perspective does one scale hold for the whole picture.
   * @param {boolean} metres
   */
  scaleBar(metres) {
    const { pen, camera } = this;
    if (!camera.isFlat) return;
    const length = roundStep(140 * camera.lengthOfPixel);
    const [right, y] = [camera.width - 18, camera.height - 16];
    const left = right - length / camera.lengthOfPixel;
    pen.beginPath();
    for (const [x, rise] of [[left, 5], [left, 0], [right, 0], [right, 5]]) pen.lineTo(x, y - rise);
    this.stroke("#e8eaee", 2);
    this.write(formatLength(length, metres), (left + right) / 2, y - 13, "#e8eaee");
  }

  /** @type {(colour: string, width: number) => void} */
  stroke(colour, width) {
    Object.assign(this.pen, { strokeStyle: OVERLAY_SHADOW, lineWidth: 2 * width + 1 }).stroke();
    Object.assign(this.pen, { strokeStyle: colour, lineWidth: width }).stroke();
  }

  /** @type {(text: string, x: number, y: number, colour: string) => void} */
  write(text, x, y, colour) {
    const { pen } = this;
    Object.assign(pen, { font: OVERLAY_FONT, textAlign: "center", textBaseline: "middle" });
    Object.assign(pen, { strokeStyle: OVERLAY_SHADOW, lineWidth: 6, fillStyle: colour });
    pen.strokeText(text, x, y);
    pen.fillText(text, x, y);
  }
}
