import { SHOWN } from "./colours.js";
import { byId, inputById, make, selectById } from "./dom.js";
import { LabelLegend } from "./label_legend.js";
import { NumberLegend } from "./number_legend.js";
import { measuresThinness } from "./scale.js";

/** @typedef {import("./cloud.js").Cloud} Cloud */
/** @typedef {import("./cloud.js").Field} Field */
/** @typedef {{name: string, text: string, fields: Field[]}} Colouring One field, or three for true colour. */

const CHANNEL_NAMES = ["red", "green", "blue"];

/** @param {FieldNotes} field */
export const fieldTitle = (field) => field.label || field.name;

/**
 * @param {Cloud} cloud
 * @returns {Colouring[]}
 */
function colouringsOf(cloud) {
  const unit = cloud.unitOf(2);
  /** @type {Field} */
  const height = { name: "z", label: "Height", unit, kind: "number", required: null, column: cloud.axes[2] };
  const singles = [...cloud.fields, height].map((field) =>
    ({ name: field.name, text: fieldTitle(field) + (field.unit ? `, ${field.unit}` : ""), fields: [field] }));
  const channels = CHANNEL_NAMES.flatMap((name) => cloud.fields.find((field) => field.name === name) ?? []);
  return channels.length === 3 ? [{ name: "rgb", text: "True colour", fields: channels }, ...singles] : singles;
}

/**
 * @param {Uint8Array} colours
 * @param {Field[]} channels
 */
function paintTrueColour(colours, channels) {
  const count = colours.length / 4;
  let brightest = 0;
  for (const { column } of channels) {
    for (let row = 0; row < count; ++row) if (column.at(row) > brightest) brightest = column.at(row);
  }
  // Many files keep 8 bits in a 16-bit field, and some keep shares of 1.
  const factor = brightest > 255 ? 1 / 257 : brightest > 1 ? 1 : 255;
  const clamped = new Uint8ClampedArray(colours.buffer).fill(SHOWN);
  if (brightest === 0) return;  // White, since black would not show.
  channels.forEach(({ column }, channel) => {
    for (let row = 0; row < count; ++row) clamped[4 * row + channel] = column.at(row) * factor;
  });
}

/** The choice of what the points are coloured by. */
export class ColourPanel {
  /** @type {Colouring[]} */
  colourings = [];
  menu = selectById("colour-by");
  colourBlind = inputById("colour-blind");

  /** @param {import("./stage.js").Stage} stage */
  constructor(stage) {
    this.stage = stage;
    this.numbers = new NumberLegend(stage);
    this.labels = new LabelLegend(stage);
    this.menu.onchange = this.colourBlind.onchange = () => this.paint();
  }

  /**
   * Keeps the user's choice if the new cloud has that field too.
   * @param {Cloud} cloud
   */
  show(cloud) {
    byId("colour").hidden = cloud.count === 0;
    if (cloud.count === 0) return;
    const chosen = this.colourings[this.menu.selectedIndex]?.name;
    if (chosen === undefined) this.colourBlind.checked = cloud.notes.palette === "colour-blind";
    this.colourings = colouringsOf(cloud);
    this.menu.replaceChildren(...this.colourings.map(({ name, text }) => make("option", { value: name }, text)));
    const asked = cloud.notes.colour_by;
    const found = [chosen, CHANNEL_NAMES.includes(asked) ? "rgb" : asked, asked, "z"]
      .map((wanted) => this.colourings.findIndex(({ name }) => name === wanted));
    this.menu.selectedIndex = found.find((index) => index >= 0) ?? 0;
    this.paint();
  }

  paint() {
    const { cloud } = this.stage;
    if (!cloud) return;
    const { fields } = this.colourings[this.menu.selectedIndex];
    const [field] = fields;
    const legend = fields.length === 3 ? "none" : field.kind === "label" ? "labels" : "numbers";
    byId("number-legend").hidden = legend !== "numbers";
    byId("label-legend").hidden = legend !== "labels";
    byId("colour-blind-label").hidden = !measuresThinness(field);
    if (legend === "numbers") this.numbers.show(cloud, field, this.colourBlind.checked ? "colour-blind" : "red-green");
    else if (legend === "labels") this.labels.show(cloud, field);
    else paintTrueColour(this.stage.colours, fields);
    this.stage.coloursChanged();
  }
}
