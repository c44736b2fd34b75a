import { fieldTitle } from "./colour_panel.js";
import { labelName } from "./colours.js";
import { byId, listPairs, selectById } from "./dom.js";
import { formatNumber } from "./numbers.js";
import { measuresThinness } from "./scale.js";

/**
 * @param {import("./cloud.js").Field} field
 * @param {number} row
 */
function valueText(field, row) {
  const value = field.column.at(row);
  if (field.kind === "label") return labelName(field, value);
  const text = measuresThinness(field) || field.kind === "signed" ? formatNumber(value, 4) : field.column.textAt(row);
  return Number.isNaN(value) ? text : `${text} ${field.unit}`.trim();
}

/** The true coordinates and values of the point that was clicked. */
export class PointCard {
  /** @type {Vector | null} */
  position = null;

  /** @param {import("./pilot.js").Pilot} pilot */
  constructor(pilot) {
    this.stage = pilot.stage;
    pilot.onPick = (row) => this.show(row);
    byId("point-close").onclick = () => this.show(-1);
    byId("point-stand").onclick = () => {
      if (this.position) pilot.standOn(this.position);
      this.show(-1);
    };
    this.stage.layers.push((overlay) => {
      if (this.position) overlay.mark(this.position, "#ffffff", 8);
    });
  }

  /** @param {number} row -1 for none. */
  show(row) {
    const { cloud, camera } = this.stage;
    this.position = cloud && row >= 0 ? cloud.positionAt(row) : null;
    byId("point").hidden = !this.position;
    this.stage.redrawOverlay();
    if (!cloud || !this.position) return;
    // On the side where it does not cover its point.
    byId("point").classList.toggle("left", (camera.pixelOf(this.position)?.[0] ?? 0) > camera.width / 2);
    // A small screen shows only the first few.
    const rank = (/** @type {FieldNotes} */ field) =>
      (field.name === selectById("colour-by").value ? 0 : measuresThinness(field) ? 1 : 2);
    listPairs("point-values", [
      ...cloud.axes.map((column, axis) => ["xyz"[axis], `${column.textAt(row)} ${cloud.unitOf(axis)}`.trim()]),
      ...[...cloud.fields].sort((a, b) => rank(a) - rank(b)).map((field) => [fieldTitle(field), valueText(field, row)]),
    ]);
  }
}
