import { between, planDistance } from "./vectors.js";

const DRAFT_COLOUR = "#6cc4ff";

/** Adds, moves and removes the corners of an outline in the top view. */
export class OutlineTool {
  /** @type {{ring: Ring, index: number, isNew: boolean} | null} */
  held = null;
  /** @type {Set<Ring>} */
  changedRings = new Set();

  /**
   * @param {import("./stage.js").Stage} stage
   * @param {Ring[]} rings In true coordinates, without the repeated corner. One that is empty is to be drawn.
   * @param {() => void} onChange
   */
  constructor(stage, rings, onChange) {
    this.stage = stage;
    this.rings = rings;
    this.onChange = onChange;
    this.drawing = rings[0].length === 0;
  }

  get scale() {
    return this.stage.cloud?.notes.scale ?? [1, 1, 1];
  }

  /** @param {Vector} corner */
  positionOf([x, y]) {
    return [x * this.scale[0], y * this.scale[1], 0];
  }

  /**
   * Rounded to about a tenth of a pixel.
   * @param {Vector} pixel
   */
  cornerUnder(pixel) {
    const { camera } = this.stage;
    return camera.positionUnder(pixel).slice(0, 2).map((value, axis) => {
      const decimals = Math.ceil(-Math.log10(camera.lengthOfPixel / 10 / this.scale[axis]));
      return Number((value / this.scale[axis]).toFixed(Math.max(decimals, 0)));
    });
  }

  /** The corners, and the middles of edges that are long enough to take another. */
  get handles() {
    const room = 60 * this.stage.camera.lengthOfPixel;
    return this.rings.flatMap((ring) => ring.flatMap((corner, index) => {
      const [position, next] = [corner, ring[(index + 1) % ring.length]].map((end) => this.positionOf(end));
      const own = { ring, index, isNew: false, position };
      if (this.drawing || planDistance(position, next) < room) return [own];
      return [own, { ring, index: index + 1, isNew: true, position: between(position, next, 0.5) }];
    }));
  }

  /** @type {(pixel: Vector, slack: number) => boolean} */
  grab(pixel, slack) {
    const { camera } = this.stage;
    const [x, y] = camera.positionUnder(pixel);
    let reach = (slack + 4) * camera.lengthOfPixel;
    let nearest = null;
    for (const handle of this.handles) {
      if (planDistance(handle.position, [x, y]) > reach) continue;
      reach = planDistance(handle.position, [x, y]);
      nearest = handle;
    }
    this.held = nearest;
    this.onChange();
    return nearest !== null;
  }

  /** @param {Vector} pixel */
  drag(pixel) {
    if (!this.held) return;
    const { ring, index, isNew } = this.held;
    ring.splice(index, isNew ? 0 : 1, [...this.cornerUnder(pixel), ...ring[index % ring.length].slice(2)]);
    this.held.isNew = false;
    this.changed(ring);
  }

  /** @param {Vector} pixel */
  tap(pixel) {
    const [ring] = this.rings;
    if (this.held?.isNew) {
      this.drag(pixel);
    } else if (this.drawing) {
      if (!this.held) ring.push(this.cornerUnder(pixel));
      else if (ring.length >= 3 && [0, ring.length - 1].includes(this.held.index)) this.drawing = false;
      this.held = null;
      this.changed(ring);
    }
  }

  get canRemove() {
    return this.drawing ? this.rings[0].length > 0 : !!this.held && !this.held.isNew && this.held.ring.length > 3;
  }

  /** The chosen corner, or while drawing the last. */
  removeCorner() {
    if (!this.canRemove) return;
    const { ring, index } = this.held ?? { ring: this.rings[0], index: -1 };
    ring.splice(index, 1);
    this.held = null;
    this.changed(ring);
  }

  /** @param {Ring} ring */
  changed(ring) {
    this.changedRings.add(ring);
    this.onChange();
  }

  /** @param {import("./overlay.js").Overlay} overlay */
  draw(overlay) {
    overlay.outline(this.rings.map((ring) => ring.map((corner) => this.positionOf(corner))), DRAFT_COLOUR,
      { filled: true });
    for (const { ring, index, isNew, position } of this.handles) {
      const chosen = !isNew && ring === this.held?.ring && index === this.held.index;
      overlay.mark(position, chosen ? "#ffffff" : DRAFT_COLOUR, isNew ? 4 : 6, !isNew);
    }
  }
}
