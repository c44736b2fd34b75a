import { HIDDEN, SHOWN, cssColour, labelColour, labelName, paintRow } from "./colours.js";
import { byId, make, say } from "./dom.js";
import { counted, formatCount } from "./numbers.js";

const LISTED_LABELS = 100;

/** The classes of a label field, each of which can be hidden. */
export class LabelLegend {
  fieldName = "";
  /** @type {Set<number>} */
  hidden = new Set();

  /** @param {import("./stage.js").Stage} stage */
  constructor(stage) {
    this.stage = stage;
  }

  /**
   * @param {import("./cloud.js").Cloud} cloud
   * @param {import("./cloud.js").Field} field
   */
  show(cloud, field) {
    if (field.name !== this.fieldName) this.hidden.clear();
    this.fieldName = field.name;
    /** @type {Map<number, {value: number, colour: Vector, count: number}>} */
    const labels = new Map();
    for (let row = 0; row < cloud.count; ++row) {
      const value = field.column.at(row);
      let label = labels.get(value);
      if (!label) labels.set(value, (label = { value, colour: labelColour(field, value), count: 0 }));
      ++label.count;
      paintRow(this.stage.colours, row, label.colour);
    }

    const listed = [...labels.values()].sort((a, b) => b.count - a.count).slice(0, LISTED_LABELS);
    byId("labels").replaceChildren(...listed.sort((a, b) => a.value - b.value).map(({ value, colour, count }) => {
      const box = make("input", { type: "checkbox", checked: !this.hidden.has(value) });
      box.onchange = () => {
        if (box.checked) this.hidden.delete(value);
        else this.hidden.add(value);
        this.apply(field);
      };
      const swatch = make("span", { className: "swatch" });
      swatch.style.background = cssColour(colour);
      return make("label", { className: "row" }, box, swatch, make("span", { className: "grow" },
        labelName(field, value)), make("span", { className: "quiet" }, formatCount(count)));
    }));
    const unlisted = labels.size - listed.length;
    say("labels-more", unlisted ? `Not listed: ${counted(unlisted, "rarer label")}.` : "");
    this.apply(field);
  }

  /** @param {import("./cloud.js").Field} field */
  apply(field) {
    const { colours } = this.stage;
    for (let row = 0; row < colours.length / 4; ++row) {
      colours[4 * row + 3] = this.hidden.has(field.column.at(row)) ? HIDDEN : SHOWN;
    }
    this.stage.coloursChanged();
  }
}
