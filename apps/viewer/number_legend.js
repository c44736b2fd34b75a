import { DIMMED, HIDDEN, SHOWN, cssColour, paintRow } from "./colours.js";
import { byId, canvasById, causeOf, freshPen, inputById, make, say, selectById } from "./dom.js";
import { clamp, counted, formatCount, formatNumber, formatShare, parseTyped, roundTicks } from "./numbers.js";
import { Scale, measuresThinness } from "./scale.js";

const HISTOGRAM_BINS = 56;
/** Half the slider's knob, so that the axis runs along its track. */
const AXIS_INSET = 11;

/**
 * What a threshold can isolate.
 * @param {FieldNotes} field
 */
function choicesFor(field) {
  const sides = [["below", "Below"], ["above", "Above"]];
  if (measuresThinness(field)) {
    return { aim: "the thin areas", sides: [["thinner", "Thinner than"], ["denser", "As dense as"]] };
  }
  if (field.kind !== "signed") return { aim: "low or high values", sides };
  return { aim: "what exceeds a tolerance", sides: [["beyond", "Beyond ±"], ["within", "Within ±"], ...sides] };
}

/** The histogram, legend and threshold of a numeric field. */
export class NumberLegend {
  /** @type {{field: import("./cloud.js").Field, scale: Scale, bins: number[], missing: number} | null} */
  current = null;
  threshold = 0;
  slider = inputById("threshold");
  typed = inputById("threshold-value");
  side = selectById("threshold-side");

  /** @param {import("./stage.js").Stage} stage */
  constructor(stage) {
    this.stage = stage;
    this.slider.oninput = () => this.slide();
    this.typed.onchange = () => {
      try {
        this.isolate(parseTyped(this.typed.value, "The threshold"));
      } catch (error) {
        say("threshold-count", causeOf(error));
      }
    };
    this.side.onchange = inputById("dim-rest").onchange = () => this.apply();
    new ResizeObserver(() => this.drawHistogram()).observe(byId("histogram"));
  }

  /**
   * @param {import("./cloud.js").Cloud} cloud
   * @param {import("./cloud.js").Field} field
   * @param {Scene["palette"]} palette
   */
  show(cloud, field, palette) {
    const scale = new Scale(cloud, field, palette);
    const bins = new Array(HISTOGRAM_BINS).fill(0);
    let missing = 0;
    for (let row = 0; row < cloud.count; ++row) {
      const value = field.column.at(row);
      paintRow(this.stage.colours, row, scale.colourOf(value));
      if (Number.isNaN(value)) ++missing;
      else ++bins[Math.min(Math.floor(scale.placeOf(value) * HISTOGRAM_BINS), HISTOGRAM_BINS - 1)];
    }
    const sameField = this.current?.field.name === field.name;
    this.current = { field, scale, bins, missing };
    if (!sameField) {
      this.side.replaceChildren(...[["all", "All points"], ...choicesFor(field).sides].map(([value, text]) =>
        make("option", { value }, text)));
    }
    if (this.side.value === "all") this.threshold = field.required ?? this.rounded(scale, scale.median);
    say("threshold-unit", field.unit);
    this.apply();
  }

  slide() {
    if (!this.current) return;
    const { scale } = this.current;
    this.isolate(this.rounded(scale, scale.valueAt(this.slider.valueAsNumber)), true);
  }

  /**
   * To the digits that the slider can tell apart.
   * @param {Scale} scale
   * @param {number} value
   */
  rounded(scale, value) {
    if (scale.logarithmic) return Number(value.toPrecision(3));
    return Number(value.toFixed(clamp(Math.ceil(-Math.log10((scale.valueAt(1) - scale.valueAt(0)) / 200)), 0, 30)));
  }

  /** @param {number} threshold */
  isolate(threshold, sliding = false) {
    this.threshold = threshold;
    if (this.side.value === "all") this.side.selectedIndex = 1;
    this.apply(sliding);
  }

  /** Whether the threshold holds on both sides of zero. */
  get isTolerance() {
    return this.side.value === "beyond" || this.side.value === "within";
  }

  /** @returns {(value: number) => boolean} */
  get keeps() {
    const highIsThin = this.current?.field.kind === "thin-high";
    // A stored 0.05 is a float, and must not count as above a typed 0.05.
    const narrow = this.current?.field.column.stored instanceof Float32Array;
    const limit = narrow ? Math.fround(this.threshold) : this.threshold;
    switch (this.side.value) {
      case "below": return (value) => value < limit;
      case "above": return (value) => value > limit;
      case "beyond": return (value) => Math.abs(value) > Math.abs(limit);
      case "within": return (value) => Math.abs(value) <= Math.abs(limit);
      case "thinner": return highIsThin ? (value) => value > limit : (value) => value < limit;
      case "denser": return highIsThin ? (value) => value <= limit : (value) => value >= limit;
      default: return () => true;
    }
  }

  apply(sliding = false) {
    if (!this.current) return;
    const { field, scale, missing } = this.current;
    const { colours } = this.stage;
    const { keeps } = this;
    const count = colours.length / 4;
    const rest = inputById("dim-rest").checked ? DIMMED : HIDDEN;
    let kept = 0;
    for (let row = 0; row < count; ++row) {
      const keep = keeps(field.column.at(row));
      colours[4 * row + 3] = keep ? SHOWN : rest;
      if (keep) ++kept;
    }
    this.stage.coloursChanged();

    const all = this.side.value === "all";
    if (!sliding) this.slider.valueAsNumber = scale.placeOf(this.threshold);
    this.typed.value = formatNumber(this.isTolerance ? Math.abs(this.threshold) : this.threshold, 12);
    this.slider.setAttribute("aria-valuetext", `${this.typed.value} ${field.unit}`);
    byId("dim-rest-label").hidden = all;
    const hint = `Move the slider to isolate ${choicesFor(field).aim}.`;
    say("threshold-count", all ? hint + (missing ? ` Grey: ${counted(missing, "point")} without a value.` : "")
      : `${formatCount(kept)} of the ${counted(count, "point")} drawn (${formatShare(kept / count)})`);
    this.drawHistogram();
  }

  drawHistogram() {
    const canvas = canvasById("histogram");
    if (!this.current || canvas.clientWidth === 0) return;
    const { field, scale, bins } = this.current;
    const pen = freshPen(canvas);
    const width = canvas.clientWidth - 2 * AXIS_INSET;
    const base = canvas.clientHeight - 30;
    const xOf = (/** @type {number} */ value) => AXIS_INSET + width * scale.placeOf(value);
    const tallest = Math.max(...bins, 1);
    const { keeps } = this;

    bins.forEach((count, bin) => {
      const value = scale.valueAt((bin + 0.5) / bins.length);
      const height = count && Math.max(1, ((base - 16) * count) / tallest);
      const left = AXIS_INSET + (width * bin) / bins.length;
      pen.fillStyle = cssColour(scale.colourOf(value));
      pen.fillRect(left, base + 2, width / bins.length + 0.5, 9);
      if (!keeps(value)) pen.fillStyle = "#555b66";
      pen.fillRect(left, base - height, width / bins.length - 1, height);
    });

    pen.fillStyle = "#c3c8d1";
    let free = 0;
    const ticks = roundTicks(scale.valueAt(0), scale.valueAt(1), scale.logarithmic);
    for (const tick of ticks) {
      const text = formatNumber(tick, 12);
      const textWidth = pen.measureText(text).width;
      const left = clamp(xOf(tick) - textWidth / 2, 0, canvas.clientWidth - textWidth);
      if (left < free) continue;
      pen.fillRect(xOf(tick) - 0.5, base + 11, 1, 4);
      pen.fillText(text, left, base + 27);
      free = left + textWidth + 8;
    }

    if (measuresThinness(field)) {
      const ends = field.kind === "thin-low" ? ["thin", "dense"] : ["dense", "thin"];
      pen.fillText(ends[0], AXIS_INSET, 11);
      pen.fillText(ends[1], AXIS_INSET + width - pen.measureText(ends[1]).width, 11);
    }
    if (field.required !== null) {
      pen.fillRect(xOf(field.required) - 0.5, 14, 1, base - 3);
      pen.textAlign = "center";
      pen.fillText("required", clamp(xOf(field.required), 84, canvas.clientWidth - 84), 11);
    }
    pen.fillStyle = "#fff";
    if (this.side.value !== "all") pen.fillRect(xOf(this.threshold) - 1, 14, 2, base - 3);
    if (this.isTolerance && scale.valueAt(0) < 0) pen.fillRect(xOf(-this.threshold) - 1, 14, 2, base - 3);
  }
}
