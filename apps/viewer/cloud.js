import { unpackColumn } from "./column.js";
import { clamp } from "./numbers.js";
import { between, boxAround, minus } from "./vectors.js";

/** @typedef {import("./column.js").Column} Column */
/** @typedef {FieldNotes & {column: Column}} Field */

const SAMPLE_SIZE = 50_000;
const GROUND_CELLS = 64;
const METRES_PER_UNIT = { m: 1, cm: 0.01, mm: 0.001, ft: 0.3048, "US ft": 1200 / 3937 };

/**
 * Throws unless this page can read the document.
 * @param {{format: string, version: number}} received
 * @param {string} format
 */
export function checkFormat(received, format) {
  if (received?.format !== format) throw new Error(`The data is not in the format ${format}.`);
  if (received.version !== 1) {
    throw new Error(`The data has format version ${received.version}, and this page reads version 1. ` +
      "Reload the page, or write it again with a newer pointcl.");
  }
}

/**
 * The range of sorted values that is left when strays beyond a wide gap are dropped.
 * @param {Float64Array[]} sortedAxes
 */
function bulkRanges(sortedAxes) {
  const count = sortedAxes[0].length;
  const trimmed = count < 8 ? 0 : Math.ceil(count / 20);
  const core = Math.max(...sortedAxes.map((sorted) => sorted[count - 1 - trimmed] - sorted[trimmed]));
  return sortedAxes.map((sorted) => {
    let first = trimmed;
    let last = count - 1 - trimmed;
    const bridges = (/** @type {number} */ gap) => core === 0 || gap <= 0.75 * core;
    while (first > 0 && bridges(sorted[first] - sorted[first - 1])) --first;
    while (last < count - 1 && bridges(sorted[last + 1] - sorted[last])) ++last;
    return [sorted[first], sorted[last]];
  });
}

/** The points of a scene. A "position" is the true coordinates times the scale, so that its axes share a unit. */
export class Cloud {
  /**
   * @param {Scene} scene
   * @param {Column[]} axes
   * @param {Field[]} fields
   */
  constructor(scene, axes, fields) {
    /** @type {Scene} */
    this.notes = { ...scene, axes: [], fields: [] };
    this.count = scene.shown;
    this.axes = axes;
    this.fields = fields;

    // The golden ratio keeps the sample out of step with scan lines.
    const stride = Math.max(1, this.count / SAMPLE_SIZE);
    this.sampleRows = Array.from({ length: Math.min(this.count, SAMPLE_SIZE) }, (_, i) =>
      Math.floor(i * stride + ((i * 0.618034) % 1) * (stride - 1)));
    /** Positions of a sample, without far strays. */
    this.bulk = this.findBulk();
    this.box = boxAround(this.count ? this.bulk : [[0, 0, 0]]);
    this.middle = between(this.box.min, this.box.max, 0.5);
    this.extent = Math.max(...minus(this.box.max, this.box.min)) || 1;
    this.ground = new Float64Array(GROUND_CELLS ** 2).fill(Infinity);
    for (const position of this.bulk) {
      const [column, row] = this.groundCell(position);
      this.ground[row * GROUND_CELLS + column] = Math.min(this.ground[row * GROUND_CELLS + column], position[2]);
    }
  }

  /** @param {Scene} scene */
  static async unpack(scene) {
    checkFormat(scene, "pointcl-view");
    const axes = [];
    const fields = [];
    try {
      for (const axis of scene.axes) axes.push(await unpackColumn(axis, scene.shown));
      for (const field of scene.fields) {
        fields.push({ ...field, column: await unpackColumn(field.column, scene.shown) });
      }
    } catch (error) {
      throw error instanceof RangeError ? new Error("This device has too little memory for so many points.")
        : new Error("The points are damaged, or the browser is too old to unpack them.");
    }
    return new Cloud(scene, axes, fields);
  }

  /**
   * The unit of an axis's true coordinates, or "".
   * @param {number} axis
   */
  unitOf(axis) {
    const isUnit = (/** @type {number} */ metres) => Math.abs(this.notes.scale[axis] / metres - 1) < 1e-7;
    return (this.notes.metres && Object.entries(METRES_PER_UNIT).find(([, metres]) => isUnit(metres))?.[0]) || "";
  }

  /** @param {Vector} coordinates */
  positionOf(coordinates) {
    return coordinates.map((value, axis) => value * this.notes.scale[axis]);
  }

  /** @param {number} row */
  positionAt(row) {
    return this.positionOf(this.axes.map((axis) => axis.at(row)));
  }

  /**
   * The height of the lowest points near a position, for outlines that have no height of their own.
   * @param {Vector} position
   */
  groundAt(position) {
    const [column, row] = this.groundCell(position);
    for (let reach = 1; reach <= GROUND_CELLS; reach *= 2) {
      const heights = [];
      for (let y = Math.max(0, row - reach); y <= Math.min(GROUND_CELLS - 1, row + reach); ++y) {
        for (let x = Math.max(0, column - reach); x <= Math.min(GROUND_CELLS - 1, column + reach); ++x) {
          if (this.ground[y * GROUND_CELLS + x] < Infinity) heights.push(this.ground[y * GROUND_CELLS + x]);
        }
      }
      if (heights.length) return heights.sort((a, b) => a - b)[Math.floor(heights.length / 3)];
    }
    return 0;
  }

  /** @param {Vector} position */
  groundCell(position) {
    return [0, 1].map((axis) =>
      clamp(Math.floor(((position[axis] - this.box.min[axis]) / this.extent) * GROUND_CELLS), 0, GROUND_CELLS - 1));
  }

  findBulk() {
    const sample = this.sampleRows.map((row) => this.positionAt(row));
    if (sample.length === 0) return sample;
    const ranges = bulkRanges([0, 1, 2].map((axis) => Float64Array.from(sample, (point) => point[axis]).sort()));
    return sample.filter((point) => ranges.every(([low, high], axis) => point[axis] >= low && point[axis] <= high));
  }
}
