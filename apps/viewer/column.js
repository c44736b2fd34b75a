import { formatNumber } from "./numbers.js";

/** One value for each point, in the narrowest type that holds it. */
export class Column {
  /**
   * @param {ArrayLike<number>} stored
   * @param {number} step
   * @param {number} offset
   * @param {number | null} decimals
   */
  constructor(stored, step, offset, decimals) {
    this.stored = stored;
    this.step = step;
    this.offset = offset;
    this.decimals = decimals;
  }

  /** @param {number} row */
  at(row) {
    return this.offset + this.stored[row] * this.step;
  }

  /** @param {number} row */
  textAt(row) {
    const value = this.at(row);
    if (this.decimals !== null && Number.isFinite(value)) return value.toFixed(this.decimals);
    return formatNumber(value, this.stored instanceof Float32Array ? 7 : 15);
  }
}

/**
 * @param {string} base64
 * @param {number} count
 */
async function inflatePlane(base64, count) {
  const text = atob(base64);
  const packed = new Uint8Array(text.length);
  for (let i = 0; i < text.length; ++i) packed[i] = text.charCodeAt(i);
  const stream = new Response(packed).body?.pipeThrough(new DecompressionStream("deflate"));
  const plane = new Uint8Array(await new Response(stream).arrayBuffer());
  if (plane.length !== count) throw new Error("A column has the wrong length.");
  return plane;
}

/**
 * @param {Uint8Array[]} planes
 * @param {number} count
 */
function sumSteps(planes, count) {
  if (planes.length === 0) return new Int8Array(count);
  const sums = new Float64Array(count);
  let sum = 0;
  let reach = 0;
  for (let row = 0; row < count; ++row) {
    // Not by shifts, which keep only 32 bits.
    let half = 0;
    for (let plane = planes.length - 1; plane > 0; --plane) half = half * 256 + planes[plane][row];
    half = half * 128 + (planes[0][row] >> 1);
    sum += planes[0][row] & 1 ? -half - 1 : half;
    sums[row] = sum;
    reach = Math.max(reach, Math.abs(sum));
  }
  if (reach < 2 ** 7) return new Int8Array(sums);
  if (reach < 2 ** 15) return new Int16Array(sums);
  return reach < 2 ** 31 ? new Int32Array(sums) : sums;
}

/**
 * @param {Uint8Array[]} planes
 * @param {number} count
 */
function interleave(planes, count) {
  const bytes = new Uint8Array(count * planes.length);
  planes.forEach((plane, byte) => {
    for (let row = 0; row < count; ++row) bytes[row * planes.length + byte] = plane[row];
  });
  return bytes.buffer;
}

/**
 * @param {PackedColumn} packed
 * @param {number} count
 */
export async function unpackColumn({ coding, planes, step, offset, decimals }, count) {
  const bytes = await Promise.all(planes.map((plane) => inflatePlane(plane, count)));
  if (coding === "steps") return new Column(sumSteps(bytes, count), step, offset, decimals);
  const Floats = coding === "float32" ? Float32Array : Float64Array;
  return new Column(new Floats(interleave(bytes, count)), 1, 0, decimals);
}
