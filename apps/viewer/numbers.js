/** @type {(value: number, low: number, high: number) => number} */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** @param {number} count */
export const formatCount = (count) => count.toLocaleString("en-US");

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;

/**
 * Whole digits are never rounded away.
 * @param {number} value
 */
export function formatNumber(value, digits = 3) {
  if (Number.isNaN(value)) return "none";
  if (!Number.isFinite(value)) return value < 0 ? "-∞" : "∞";
  const size = Math.abs(value);
  if (size >= 1e15 || (size > 0 && size < 1e-5)) return Number(value.toPrecision(digits)).toExponential();
  return String(size >= 10 ** digits ? Math.round(value) : Number(value.toPrecision(digits)));
}

/**
 * Never "0 %" for some, nor "100 %" for not all.
 * @param {number} share
 */
export function formatShare(share) {
  if (share > 0 && share < 0.001) return "< 0.1 %";
  if (share < 1 && share > 0.999) return "> 99.9 %";
  return `${Number((100 * share).toFixed(1))} %`;
}

/** @type {(length: number, metres: boolean) => string} */
export const formatLength = (length, metres) => `${formatNumber(length)} ${metres ? "m" : "units"}`;

/**
 * Takes a decimal point or comma. Throws what is wrong, for the user.
 * @param {string} text
 * @param {string} what
 */
export function parseTyped(text, what) {
  const typed = text.trim().replace("\u2212", "-");
  if (/^[+-]?[1-9]\d{0,2},\d{3}$/.test(typed)) {
    throw new Error(`${what}: write ${typed} as ${typed.replace(",", ".")} or as ${typed.replace(",", "")}.`);
  }
  const value = /^[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?$/i.test(typed) ? Number(typed.replace(",", ".")) : NaN;
  if (!Number.isFinite(value)) throw new Error(`${what} must be a number, without a unit.`);
  return value;
}

/**
 * The largest of 1, 2 or 5 times a power of ten that is at most `limit`.
 * @param {number} limit
 */
export function roundStep(limit) {
  const power = 10 ** Math.floor(Math.log10(limit));
  return power * ([5, 2].find((factor) => factor * power <= limit) ?? 1);
}

/**
 * Round values from low to high.
 * @param {number} low
 * @param {number} high
 * @param {boolean} logarithmic
 */
export function roundTicks(low, high, logarithmic) {
  const ticks = [];
  if (logarithmic && high > 5 * low) {
    const factors = high > 3000 * low ? [1] : high > 100 * low ? [1, 3] : [1, 2, 5];
    for (let power = Math.floor(Math.log10(low)); power <= Math.log10(high); ++power) {
      ticks.push(...factors.map((factor) => Number(`${factor}e${power}`)));
    }
  } else {
    const step = roundStep((high - low) / 3);
    for (let i = 0; i < 10; ++i) ticks.push(Number(((Math.ceil(low / step) + i) * step).toPrecision(14)));
  }
  return ticks.filter((tick) => tick >= low && tick <= high);
}
