import { HIDDEN, SHOWN, cssColour, labelColours, labelName, paintRow } from "./colours.js";
import { byId, make, say, swatchOf } from "./dom.js";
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
    /** @type {Map<number, number>} */
    const counts = new Map();
    for (let row = 0; row < cloud.count; ++row) {
      const value = field.column.at(row);
      counts.set(value, (counts.get(value) ?? 0) + 1);
    }
    const ranked = [...counts].sort((a, b) => b[1] - a[1]);
    const colours = labelColours(field, ranked.map(([value]) => value));
    const labels = ranked.map(([value, count], i) => ({ value, count, colour: colours[i] }));
    const colourOf = new Map(labels.map(({ value, colour }) => [value, colour]));
    for (let row = 0; row < cloud.count; ++row) {
      paintRow(this.stage.colours, row, /** @type {Vector} */ (colourOf.get(field.column.at(row))));
    }

    const listed = labels.slice(0, LISTED_LABELS);
    byId("labels").replaceChildren(...listed.sort((a, b) => a.value - b.value).map(({ value, colour, count }) => {
      const box = make("input", { type: "checkbox", checked: !this.hidden.has(value) });
      box.onchange = () => {
        if (box.checked) this.hidden.delete(value);
        else this.hidden.add(value);
        this.apply(field);
      };
      const swatch = swatchOf(cssColour(colour));
      return make("label", { className: "row" }, box, swatch, make("span", { className: "grow" },
        labelName(field, value)), make("span", { className: "quiet" }, formatCount(count)));
    }));
    const unlisted = labels.length - listed.length;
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
