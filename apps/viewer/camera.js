import { clamp } from "./numbers.js";
import { between, boxAround, dot, minus, plus } from "./vectors.js";

/** @typedef {"orbit" | "top" | "side" | "scanner"} ViewName */

const USUAL_SLOPE = 0.4;
const PITCH_OF_VIEW = { orbit: -0.62, top: -Math.PI / 2, side: 0, scanner: 0 };

/** All in double precision. Pixels are CSS pixels from the top left. */
export class Camera {
  /** @type {ViewName} */
  view = "orbit";
  target = [0, 0, 0];
  distance = 100;
  /** Clockwise from the y axis. */
  yaw = 0.5;
  pitch = PITCH_OF_VIEW.orbit;
  /** The tangent of half the field of view, across the shorter side. */
  slope = USUAL_SLOPE;
  /** Points above this height are not seen. */
  ceiling = Infinity;
  width = 1;
  height = 1;

  get isFlat() {
    return this.view === "top" || this.view === "side";
  }

  /** Right, up and forward. */
  get basis() {
    const [east, north] = [Math.sin(this.yaw), Math.cos(this.yaw)];
    const [rise, run] = [Math.sin(this.pitch), Math.cos(this.pitch)];
    return [[north, -east, 0], [-east * rise, -north * rise, run], [east * run, north * run, rise]];
  }

  get eye() {
    return plus(this.target, this.basis[2], -this.distance);
  }

  /** In pixels. */
  get focalLength() {
    return Math.min(this.width, this.height) / 2 / this.slope;
  }

  /** At the depth of the target. */
  get lengthOfPixel() {
    return this.distance / this.focalLength;
  }

  /** The least depth that is drawn. */
  get near() {
    return this.isFlat ? -Infinity : this.distance / 1000;
  }

  /**
   * Right, up, and depth from the eye.
   * @param {Vector} position
   */
  toView(position, basis = this.basis) {
    const offset = minus(position, this.target);
    return [dot(offset, basis[0]), dot(offset, basis[1]), dot(offset, basis[2]) + this.distance];
  }

  /** @param {Vector} viewed From toView. */
  toPixel([right, up, depth]) {
    const pixels = this.focalLength / (this.isFlat ? this.distance : depth);
    return [this.width / 2 + right * pixels, this.height / 2 - up * pixels];
  }

  /**
   * Null behind the eye.
   * @param {Vector} position
   */
  pixelOf(position) {
    const viewed = this.toView(position);
    return viewed[2] > this.near ? this.toPixel(viewed) : null;
  }

  /**
   * At the depth of the target.
   * @param {Vector} pixel
   */
  positionUnder([x, y]) {
    const [right, up] = this.basis;
    const across = plus(this.target, right, (x - this.width / 2) * this.lengthOfPixel);
    return plus(across, up, (this.height / 2 - y) * this.lengthOfPixel);
  }

  /** @param {ViewName} view */
  setView(view) {
    const quarter = Math.PI / 2;
    if (view === "top") this.yaw = 0;
    if (view === "side") this.yaw = (Math.round(this.yaw / quarter) + (this.view === "side" ? 1 : 0)) * quarter;
    this.view = view;
    this.pitch = PITCH_OF_VIEW[view];
    this.slope = view === "scanner" ? 2 * USUAL_SLOPE : USUAL_SLOPE;
  }

  /**
   * @param {Vector} eye
   * @param {number} distance
   */
  standAt(eye, distance) {
    this.distance = distance;
    this.target = plus(eye, this.basis[2], distance);
  }

  /**
   * Brings the target to the depth of a position, which moves nothing on screen.
   * @param {Vector} position
   */
  focusOn(position) {
    const depth = this.toView(position)[2];
    this.target = plus(this.target, this.basis[2], depth - this.distance);
    if (!this.isFlat) this.distance = depth;
  }

  /**
   * @param {Vector} pixels
   * @param {Vector} pivot It keeps its place on screen.
   */
  turn([x, y], pivot = this.target) {
    const standing = this.view === "scanner";
    const centre = standing ? this.eye : pivot;
    const arm = this.basis.map((axis) => dot(minus(this.target, centre), axis));
    const rate = standing ? -1 / this.focalLength : 0.006;
    this.yaw += x * rate;
    if (!this.isFlat) this.pitch = clamp(this.pitch - y * rate, -Math.PI / 2, Math.PI / 2);
    this.target = this.basis.reduce((sum, axis, i) => plus(sum, axis, arm[i]), centre);
  }

  /** @param {Vector} pixels */
  pan([x, y]) {
    if (this.view === "scanner") this.turn([x, y]);
    else this.target = this.positionUnder([this.width / 2 - x, this.height / 2 - y]);
  }

  /**
   * @param {number} factor Above 1 comes nearer.
   * @param {Vector} pixel It keeps what it shows.
   */
  zoom(factor, pixel = [this.width / 2, this.height / 2]) {
    if (this.view === "scanner") {
      this.slope = clamp(this.slope / factor, 0.01, 1.7);
      return;
    }
    const distance = clamp(this.distance / factor, 1e-6, 1e9);
    this.target = between(this.positionUnder(pixel), this.target, distance / this.distance);
    this.distance = distance;
  }

  /**
   * @param {Vector[]} positions
   * @param {number} fill The share of the picture that they take.
   * @param {number} leastDistance
   */
  frame(positions, fill, leastDistance) {
    if (positions.length === 0) return;
    const { basis } = this;
    const offsets = positions.map((position) => basis.map((axis) => dot(minus(position, positions[0]), axis)));
    const slopes = [this.width, this.height].map((side) => (fill * side) / 2 / this.focalLength);
    const lean = this.isFlat ? 0 : 1;
    // Each edge of the picture is a plane. Push all four against the points.
    const { min, max } = boxAround(offsets.map(([right, up, depth]) => [
      right + lean * slopes[0] * depth, up + lean * slopes[1] * depth,
      right - lean * slopes[0] * depth, up - lean * slopes[1] * depth, depth]));
    const depth = (min[4] + max[4]) / 2;
    const needed = [0, 1].map((i) => (max[i + 2] - min[i]) / 2 / slopes[i] + lean * depth);
    const middle = [(min[0] + max[2]) / 2, (min[1] + max[3]) / 2, depth];
    this.target = basis.reduce((sum, axis, i) => plus(sum, axis, middle[i]), positions[0]);
    this.distance = Math.max(...needed, leastDistance);
    // Perspective leaves the looser direction off centre.
    const seen = boxAround(positions.map((position) => this.toPixel(this.toView(position, basis))));
    this.target = this.positionUnder(between(seen.min, seen.max, 0.5));
  }
}
