import { NO_VALUE_COLOUR, RAMP_STEPS, rampOf } from "./colours.js";
import { clamp } from "./numbers.js";

/** @typedef {import("./cloud.js").Cloud} Cloud */
/** @typedef {import("./cloud.js").Field} Field */

/** @param {FieldNotes} field */
export const measuresThinness = (field) => field.kind === "thin-low" || field.kind === "thin-high";

/**
 * A weight for each sampled row, such that every occupied part of the site counts alike. By their number, the
 * points around a tripod would take most of the colours.
 * @param {Cloud} cloud
 */
function weightsByArea(cloud) {
  const cells = cloud.sampleRows.map((row) =>
    cloud.positionAt(row).map((value) => Math.floor((64 * value) / cloud.extent)).join());
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const cell of cells) counts.set(cell, (counts.get(cell) ?? 0) + 1);
  return cells.map((cell) => 1 / (counts.get(cell) ?? 1));
}

/**
 * @param {{value: number, weight: number}[]} sorted
 * @param {number} share
 */
function weightedQuantile(sorted, share) {
  let left = share * sorted.reduce((sum, { weight }) => sum + weight, 0);
  return sorted.find(({ weight }) => (left -= weight) <= 0)?.value ?? 0;
}

/** Maps a field's numbers to colours, and to places along the legend's axis, which reaches farther. */
export class Scale {
  /**
   * @param {Cloud} cloud
   * @param {Field} field
   * @param {Scene["palette"]} palette
   */
  constructor(cloud, field, palette) {
    const thinness = measuresThinness(field);
    const values = cloud.sampleRows.map((row) => field.column.at(row));
    this.logarithmic = thinness && values.some((value) => value > 0 && value < Infinity);
    this.ramp = rampOf(thinness ? palette : field.kind === "signed" ? "diverging" : "neutral");
    if (field.kind === "thin-high") this.ramp.reverse();

    const weights = thinness ? weightsByArea(cloud) : [];
    const sorted = values.map((value, i) => ({ value: this.warp(value), weight: weights[i] ?? 1 }))
      .filter(({ value }) => Number.isFinite(value)).sort((a, b) => a.value - b.value);
    let [low, high] = [0.02, 0.98].map((share) => weightedQuantile(sorted, share));
    if (low === high && sorted.length) [low, high] = [sorted[0].value, sorted[sorted.length - 1].value];
    const required = this.warp(field.required ?? NaN);
    const middle = thinness && Number.isFinite(required) ? required : (low + high) / 2;
    // At least a factor of 2 from end to end, so that an even scan does not show its noise as red and green.
    const reach = Math.max((high - low) / 2, this.logarithmic ? 0.5 : 0) || 0.5;
    this.colourRange = [middle - reach, middle + reach];

    const tail = Math.floor(sorted.length / 500);
    const spare = thinness ? Infinity : 2 * reach;
    this.axisRange = [
      clamp(sorted[tail]?.value ?? low, middle - reach - spare, middle - reach),
      clamp(sorted[sorted.length - 1 - tail]?.value ?? high, middle + reach, middle + reach + spare),
    ];
    this.median = this.unwarp(weightedQuantile(sorted, 0.5));
    if (field.kind === "signed") this.centreOnZero(sorted.map(({ value }) => value));
  }

  /**
   * Gives both signs the same reach. The median becomes that of the sizes, where a tolerance starts.
   * @param {number[]} values Finite, and sorted.
   */
  centreOnZero(values) {
    const sizes = values.map(Math.abs).filter((size) => size > 0).sort((a, b) => a - b);
    const sizeAt = (/** @type {number} */ share) => sizes[Math.floor(share * sizes.length)] ?? 1;
    const reach = sizeAt(0.98);
    const end = Math.min(sizeAt(0.998), 2 * reach);
    this.colourRange = [-reach, reach];
    this.axisRange = [values[0] < 0 ? -end : 0, end];
    this.median = sizeAt(0.5);
  }

  /** @param {number} value */
  warp(value) {
    return this.logarithmic ? Math.log2(Math.max(value, 0)) : value;
  }

  /** @param {number} warped */
  unwarp(warped) {
    return this.logarithmic ? 2 ** warped : warped;
  }

  /** @param {number} value */
  colourOf(value) {
    if (Number.isNaN(value)) return NO_VALUE_COLOUR;
    const share = (this.warp(value) - this.colourRange[0]) / (this.colourRange[1] - this.colourRange[0]);
    return this.ramp[Math.round(clamp(share || 0, 0, 1) * (RAMP_STEPS - 1))];
  }

  /**
   * From 0 to 1 along the axis.
   * @param {number} value
   */
  placeOf(value) {
    return clamp((this.warp(value) - this.axisRange[0]) / (this.axisRange[1] - this.axisRange[0]), 0, 1);
  }

  /** @param {number} place */
  valueAt(place) {
    return this.unwarp(this.axisRange[0] + place * (this.axisRange[1] - this.axisRange[0]));
  }
}
