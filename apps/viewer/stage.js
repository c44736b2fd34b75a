import { Camera } from "./camera.js";
import { byId, canvasById, causeOf, inputById, say } from "./dom.js";
import { Overlay } from "./overlay.js";
import { pickRow } from "./picking.js";
import { MAX_STRIDE, Renderer } from "./renderer.js";

const SLOW_FRAME_MS = 45;
const REST_MS = 200;

/** @typedef {{first: number, count: number}} Rows */

/** The picture. It is drawn only when something has changed, and is marked busy until then. */
export class Stage {
  camera = new Camera();
  /** @type {import("./cloud.js").Cloud | null} */
  cloud = null;
  colours = new Uint8Array();
  /** Those of the cloud that are seen: all, or one frame of a replay. */
  rows = { first: 0, count: 0 };
  /** @type {((overlay: Overlay) => void)[]} */
  layers = [];
  /** @type {Renderer | null} */
  renderer = null;
  /** @type {(() => boolean) | null} Moves the camera before each frame, and tells whether it goes on. */
  motion = null;
  stale = { points: false, colours: false, picture: false };
  frameRequested = false;
  /** While the picture keeps changing, a slow device draws only every stride-th point. */
  stride = 1;
  isPartial = false;
  atRest = false;
  draws = 0;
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
    this.rows = { first: 0, count: cloud.count };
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
    const stride = roughly ? Math.ceil(this.rows.count / 300_000) : 1;
    const radius = (this.pointSize.valueAsNumber * Math.sqrt(stride)) / 2 + 0.5;
    return pickRow(this.cloud, this.colours, this.camera, pixel, { radius, slack, stride, rows: this.rows });
  }

  coloursChanged() {
    this.stale.colours = true;
    this.redraw();
  }

  redraw(atRest = false) {
    this.atRest = atRest;
    this.stale.picture = true;
    this.redrawOverlay();
  }

  redrawOverlay() {
    this.element.setAttribute("aria-busy", "true");
    if (this.frameRequested) return;
    this.frameRequested = true;
    requestAnimationFrame((time) => {
      this.frameRequested = false;
      if (!this.motion?.()) this.motion = null;
      if (this.stale.picture) this.drawPoints(time);
      this.drawOverlay();
      if (this.motion) this.redraw();
      else this.element.setAttribute("aria-busy", String(this.isPartial));
    });
  }

  /** @param {number} start */
  drawPoints(start) {
    const { cloud, renderer, stale } = this;
    if (!renderer) return;
    if (cloud && stale.points) renderer.setPoints(cloud);
    if (stale.colours) renderer.setColours(this.colours);
    this.stale = { points: false, colours: false, picture: false };

    const stride = this.atRest || stale.points ? 1 : this.stride;
    const pointSize = this.pointSize.valueAsNumber * stride ** 0.25;
    renderer.draw(this.camera, { pointSize, shading: this.shading.checked, stride, rows: this.rows });
    this.isPartial = stride > 1;
    const draw = ++this.draws;

    // The browser holds later frames back until this one is done, which tells how long it took.
    requestAnimationFrame(() => requestAnimationFrame((end) => {
      if (!stale.points) this.adaptStride(stride, (end - start) / 2);
      if (stride > 1) setTimeout(() => draw === this.draws && !this.stale.picture && this.redraw(true), REST_MS);
    }));
  }

  /**
   * @param {number} stride
   * @param {number} milliseconds What a frame took with it.
   */
  adaptStride(stride, milliseconds) {
    const most = Math.min(MAX_STRIDE, Math.ceil(this.rows.count / 100_000));
    if (milliseconds > SLOW_FRAME_MS) {
      this.stride = Math.max(this.stride, Math.min(Math.ceil((stride * milliseconds) / SLOW_FRAME_MS), most));
    } else if (milliseconds < SLOW_FRAME_MS / 2) {
      this.stride = Math.max(1, Math.min(this.stride, stride - 1));
    }
  }

  drawOverlay() {
    const overlay = new Overlay(canvasById("overlay"), this.camera);
    if (!this.cloud) return;
    for (const layer of this.layers) layer(overlay);
    overlay.axes();
    overlay.scaleBar(this.cloud.notes.metres);
  }
}
