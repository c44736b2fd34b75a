import { Camera } from "./camera.js";
import { byId, canvasById, causeOf, inputById, say } from "./dom.js";
import { Overlay } from "./overlay.js";
import { pickRow } from "./picking.js";
import { MAX_STRIDE, Renderer } from "./renderer.js";

const SLOW_FRAME_MS = 50;
const REST_MS = 200;

/** The picture. It is drawn only when something has changed, and is marked busy until then. */
export class Stage {
  camera = new Camera();
  /** @type {import("./cloud.js").Cloud | null} */
  cloud = null;
  colours = new Uint8Array();
  /** @type {((overlay: Overlay) => void)[]} */
  layers = [];
  /** @type {Renderer | null} */
  renderer = null;
  stale = { points: false, colours: false, picture: false };
  frameRequested = false;
  /** While the picture keeps changing, a slow device draws only every stride-th point. */
  stride = 1;
  lastDraw = -Infinity;
  restTimer = 0;
  element = byId("stage");
  pointSize = inputById("point-size");
  shading = inputById("shading");

  constructor() {
    const canvas = canvasById("points");
    canvas.addEventListener("webglcontextlost", (event) => {
      event.preventDefault();  // Asks for it back.
      this.renderer = null;
      say("graphics-notice", "The browser took the graphics device away. If the points do not return, reload.");
    });
    canvas.addEventListener("webglcontextrestored", () => this.startRenderer());
    this.pointSize.oninput = this.shading.onchange = () => this.redraw();
    this.measure();
    this.startRenderer();
  }

  startRenderer() {
    try {
      this.renderer = new Renderer(canvasById("points"));
      say("graphics-notice", "");
    } catch (error) {
      say("graphics-notice", causeOf(error));
    }
    this.stale.points = true;
    this.coloursChanged();
  }

  measure() {
    this.camera.width = Math.max(this.element.clientWidth, 1);
    this.camera.height = Math.max(this.element.clientHeight, 1);
    this.redraw();
  }

  /** @param {import("./cloud.js").Cloud} cloud */
  setCloud(cloud) {
    if (!this.cloud?.count) this.pointSize.valueAsNumber = cloud.count > 100_000 ? 2 : cloud.count > 10_000 ? 3 : 5;
    this.cloud = cloud;
    this.colours = new Uint8Array(4 * cloud.count);
    this.stale.points = true;
    this.coloursChanged();
  }

  /**
   * The row of the point at a pixel, or -1.
   * @param {Vector} pixel
   * @param {number} slack
   * @param {boolean} roughly Looks at only some points of a large cloud.
   */
  rowAt(pixel, slack, roughly = false) {
    if (!this.cloud) return -1;
    const stride = roughly ? Math.ceil(this.cloud.count / 300_000) : 1;
    const radius = (this.pointSize.valueAsNumber * Math.sqrt(stride)) / 2 + 0.5;
    return pickRow(this.cloud, this.colours, this.camera, pixel, { radius, slack, stride });
  }

  coloursChanged() {
    this.stale.colours = true;
    this.redraw();
  }

  redraw() {
    this.stale.picture = true;
    this.redrawOverlay();
  }

  redrawOverlay() {
    this.element.setAttribute("aria-busy", "true");
    if (this.frameRequested) return;
    this.frameRequested = true;
    requestAnimationFrame((time) => {
      this.frameRequested = false;
      if (this.stale.picture) this.drawPoints(time);
      this.drawOverlay();
      this.element.setAttribute("aria-busy", String(this.restTimer !== 0));
    });
  }

  /** @param {number} time */
  drawPoints(time) {
    const { cloud, renderer, stale } = this;
    if (!renderer) return;
    if (cloud && stale.points) renderer.setPoints(cloud);
    if (stale.colours) renderer.setColours(this.colours);
    this.stale = { points: false, colours: false, picture: false };

    const stride = time - this.lastDraw < 5 * REST_MS && !stale.points ? this.stride : 1;
    this.lastDraw = time;
    const pointSize = this.pointSize.valueAsNumber * stride ** 0.25;
    renderer.draw(this.camera, { pointSize, shading: this.shading.checked, stride });
    if (!stale.points && !stale.colours) this.timeFrame(time, stride);

    clearTimeout(this.restTimer);
    this.restTimer = stride === 1 ? 0 : setTimeout(() => {
      this.lastDraw = -Infinity;
      this.redraw();
    }, REST_MS);
  }

  /**
   * Sets the stride by how long the browser takes to show what was just drawn.
   * @param {number} start
   * @param {number} stride
   */
  timeFrame(start, stride) {
    requestAnimationFrame(() => requestAnimationFrame((end) => {
      const frame = (end - start) / 2;
      const most = Math.min(MAX_STRIDE, Math.ceil((this.cloud?.count ?? 0) / 100_000));
      if (frame > SLOW_FRAME_MS) this.stride = Math.max(this.stride, Math.min(2 * stride, most));
      else if (frame < SLOW_FRAME_MS / 2.5 && stride === this.stride) this.stride = Math.max(1, stride - 1);
    }));
  }

  drawOverlay() {
    const overlay = new Overlay(canvasById("overlay"), this.camera);
    if (!this.cloud) return;
    for (const layer of this.layers) layer(overlay);
    overlay.axes();
    overlay.scaleBar(this.cloud.notes.metres);
  }
}
