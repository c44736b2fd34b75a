import { byId, say } from "./dom.js";
import { listenForGestures } from "./gestures.js";
import { between, planDistance, plus } from "./vectors.js";

/** @typedef {import("./camera.js").ViewName} ViewName */
/**
 * What takes clicks and drags from the camera for a while.
 * @typedef {object} Tool
 * @property {(pixel: Vector, slack: number) => boolean} grab Whether the drag that may follow is the tool's.
 * @property {(pixel: Vector) => void} drag
 * @property {(pixel: Vector, slack: number) => void} tap
 */

/** @type {ViewName[]} */
const VIEW_NAMES = ["orbit", "top", "side", "scanner"];
/** @type {Record<string, Vector>} */
const ARROW_KEYS = { ArrowLeft: [-30, 0], ArrowRight: [30, 0], ArrowUp: [0, -30], ArrowDown: [0, 30] };
const TRIPOD_HEIGHT = 1.7;
const FLIGHT_MS = 400;

/** Moves the camera as the user asks. */
export class Pilot {
  /** @type {Tool | null} */
  tool = null;
  /** @type {(row: number) => void} */
  onPick = () => {};
  /** @type {Vector[]} */
  home = [];
  /** Until the user moves, the picture stays fitted to the window and to a growing site. */
  atHome = true;
  /** @type {Vector | null} */
  scanner = null;
  choosingScanner = false;

  /** @param {import("./stage.js").Stage} stage */
  constructor(stage) {
    this.stage = stage;
    this.camera = stage.camera;
    for (const view of VIEW_NAMES) byId(`view-${view}`).onclick = () => this.setView(view);
    byId("fit").onclick = () => this.fit();
    addEventListener("keydown", (event) => this.press(event));
    new ResizeObserver(() => {
      stage.measure();
      if (this.atHome) this.fit();
    }).observe(stage.element);
    stage.layers.push((overlay) => {
      if (!this.scanner || this.camera.view === "scanner") return;
      overlay.mark(this.scanner, "#ffffff", 4, true);
      overlay.label(this.scanner, "Scanner", "#ffffff");
    });
    this.listen();
  }

  listen() {
    const { camera } = this;
    /** @type {Vector | undefined} */
    let pivot;
    let grabbed = false;
    let lastWheel = { pixel: [0, 0], time: -Infinity };
    listenForGestures(byId("overlay"), {
      press: (pixel, slack) => {
        grabbed = this.tool?.grab(pixel, slack) ?? false;
        pivot = grabbed ? undefined : this.focusAt(pixel);
      },
      drag: (pixel, by, secondary) => {
        if (grabbed) return this.tool?.drag(pixel);
        if (secondary === camera.isFlat) camera.turn(by, pivot);
        else camera.pan(by);
        this.moved();
      },
      pinch: (pixel, by, factor) => {
        grabbed = false;
        camera.pan(by);
        camera.zoom(factor, pixel);
        this.moved();
      },
      wheel: (pixel, factor) => {
        if (performance.now() - lastWheel.time > 300 || planDistance(pixel, lastWheel.pixel) > 4) this.focusAt(pixel);
        lastWheel = { pixel, time: performance.now() };
        camera.zoom(factor, pixel);
        this.moved();
      },
      tap: (pixel, slack, twice) => (this.tool ? this.tool.tap(pixel, slack) : this.tap(pixel, slack, twice)),
    });
  }

  /**
   * Makes the camera move at the pace of what lies under a pixel, and gives its position.
   * @param {Vector} pixel
   */
  focusAt(pixel) {
    const row = this.camera.view === "scanner" ? -1 : this.stage.rowAt(pixel, 40, true);
    const position = row < 0 ? undefined : this.stage.cloud?.positionAt(row);
    if (position) this.camera.focusOn(position);
    return position;
  }

  /** @type {(pixel: Vector, slack: number, twice: boolean) => void} */
  tap(pixel, slack, twice) {
    const { cloud } = this.stage;
    const row = this.stage.rowAt(pixel, this.choosingScanner ? 10 * slack : slack);
    if (cloud && row >= 0 && this.choosingScanner) {
      this.standOn(cloud.positionAt(row));
    } else if (cloud && row >= 0 && twice && this.camera.view !== "scanner") {
      const nearer = { target: cloud.positionAt(row), distance: this.camera.distance / 2.5 };
      this.fly(() => Object.assign(this.camera, nearer));
    } else {
      this.onPick(row);
    }
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const typing = event.target instanceof Element && event.target.closest("input:not([type]), select");
    if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
    const inPanel = event.target instanceof Element && event.target.closest("aside, #scrubber");
    const arrow = inPanel ? undefined : ARROW_KEYS[event.key];
    const view = VIEW_NAMES[Number(event.key) - 1];
    if (arrow) {
      if (event.shiftKey === this.camera.isFlat && this.camera.view !== "scanner") this.camera.turn(arrow);
      else this.camera.pan(arrow.map((pixels) => -pixels));
      this.moved();
    } else if (["+", "=", "-"].includes(event.key)) {
      this.camera.zoom(event.key === "-" ? 0.8 : 1.25);
      this.moved();
    } else if (view) {
      this.setView(view);
    } else if (event.key.toLowerCase() === "f") {
      this.fit();
    } else if (event.key === "Escape") {
      this.askForScanner(false);
      this.onPick(-1);
    } else {
      return;
    }
    event.preventDefault();
  }

  moved() {
    this.stage.motion = null;
    this.atHome = false;
    this.stage.redraw();
  }

  /** @param {boolean} asking */
  askForScanner(asking) {
    this.choosingScanner = asking;
    say("hint", asking ? "Click or tap the ground where the scanner stood." : "");
  }

  /** @param {ViewName} view */
  setView(view) {
    const { camera } = this;
    if (this.tool && view !== "top") return;
    this.askForScanner(view === "scanner" && !this.scanner && !this.choosingScanner);
    if (view === "scanner" && !this.scanner) return;
    const refit = this.atHome || camera.view === "scanner";
    if (!refit) this.focusAt([camera.width / 2, camera.height / 2]);
    camera.setView(view);
    for (const name of VIEW_NAMES) byId(`view-${name}`).setAttribute("aria-pressed", String(name === view));
    this.moved();
    if (view === "scanner" && this.scanner) camera.standAt(this.scanner, (this.stage.cloud?.extent ?? 1) / 10);
    else if (refit) this.fit();
  }

  /**
   * Looks from a tripod that stands on the position.
   * @param {Vector} position
   */
  standOn(position) {
    this.scanner = plus(position, [0, 0, 1], Math.min(TRIPOD_HEIGHT, (this.stage.cloud?.extent ?? 1) / 10));
    this.setView("scanner");
  }

  fit() {
    if (this.camera.view === "scanner") this.setView("orbit");
    this.camera.frame(this.home, 0.9, (this.stage.cloud?.extent ?? 1) / 100);
    this.moved();
    this.atHome = true;
  }

  /** @param {Vector[]} positions */
  flyTo(positions) {
    if (this.camera.view === "scanner") this.setView("orbit");
    this.fly(() => this.camera.frame(positions, 0.55, Math.min((this.stage.cloud?.extent ?? 1) / 5, 15)));
  }

  /** @param {() => void} arrive Puts the camera where the flight ends. */
  fly(arrive) {
    const { camera } = this;
    const from = { target: camera.target, distance: camera.distance };
    arrive();
    this.moved();
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    const to = { target: camera.target, distance: camera.distance };
    const start = performance.now();
    this.stage.motion = () => {
      const time = Math.min((performance.now() - start) / FLIGHT_MS, 1);
      const share = time * time * (3 - 2 * time);
      camera.target = between(from.target, to.target, share);
      camera.distance = from.distance + share * (to.distance - from.distance);
      return time < 1;
    };
  }
}
