import { byId, causeOf, inputById, say, selectById } from "./dom.js";
import { parseTyped } from "./numbers.js";
import { OutlineTool } from "./outline_tool.js";
import { outlineFault, regionShape, ringsOf } from "./regions.js";

/** The form in which a region is drawn, changed or deleted. */
export class RegionEditor {
  /** @type {{region: Region, tool: OutlineTool} | null} */
  draft = null;
  /** The JSON of the region as it was opened, by which it is found again; "" for a new one. */
  original = "";
  lastSpacing = "";

  /**
   * @param {import("./pilot.js").Pilot} pilot
   * @param {import("./connection.js").Connection} connection
   */
  constructor(pilot, connection) {
    this.pilot = pilot;
    this.connection = connection;
    byId("region-new").hidden = false;
    byId("region-new").onclick = () => this.open(null);
    byId("region-cancel").onclick = () => this.close();
    byId("corner-remove").onclick = () => this.draft?.tool.removeCorner();
    byId("region-delete").onclick = () => {
      if (confirm(`Delete the region "${inputById("region-name").value}"?`)) this.submit(() => []);
    };
    byId("region-form").onsubmit = (event) => {
      event.preventDefault();
      this.submit(() => [this.finished()]);
    };
    addEventListener("keydown", (event) => {
      if (event.target instanceof HTMLInputElement) return;
      if (event.key === "Backspace" || event.key === "Delete") this.draft?.tool.removeCorner();
    });
    pilot.stage.layers.push((overlay) => this.draft?.tool.draw(overlay));
  }

  /** @param {Region | null} stored Null for a new one. */
  open(stored) {
    const { pilot } = this;
    const { cloud } = pilot.stage;
    if (!cloud) return;
    this.original = stored ? JSON.stringify(stored) : "";
    /** @type {Region} */
    const region = stored ? JSON.parse(this.original)
      : { type: "Feature", properties: {}, geometry: { type: "Polygon", coordinates: [[]] } };
    const rings = ringsOf(region).map((ring) =>
      (String(ring[0]) === String(ring.at(-1)) ? ring.slice(0, -1) : [...ring]));
    this.draft = { region, tool: new OutlineTool(pilot.stage, rings, () => this.refresh()) };

    const { name, spacing, z_min: low, z_max: high, upright } = region.properties ?? {};
    inputById("region-name").value = stored ? name ?? "" : this.unusedName();
    inputById("region-spacing").value = stored ? String(spacing || "") : this.lastSpacing;
    inputById("region-low").value = String(low ?? "");
    inputById("region-high").value = String(high ?? "");
    selectById("region-upright").value = String(upright ?? "");
    say("region-unit", cloud.notes.metres ? "m" : "units");
    say("region-height-unit", cloud.unitOf(2));
    say("region-fault", "");
    byId("region-delete").hidden = !stored;

    pilot.onPick(-1);
    if (pilot.camera.view !== "top") pilot.setView("top");
    if (stored) pilot.flyTo(regionShape(cloud, stored).floor.flat());
    this.refresh();
    byId("region-form").scrollIntoView({ block: "nearest" });
  }

  close() {
    this.draft = null;
    this.original = "";
    this.refresh();
  }

  unusedName() {
    const names = this.connection.state?.regions.features.map((region) => region.properties?.name) ?? [];
    let number = names.length + 1;
    while (names.includes(`Region ${number}`)) ++number;
    return `Region ${number}`;
  }

  refresh() {
    const tool = this.draft?.tool ?? null;
    this.pilot.tool = tool;
    document.body.classList.toggle("editing", !!tool);
    byId("region-form").hidden = !tool;
    byId("corner-remove").toggleAttribute("disabled", !tool?.canRemove);
    for (const view of ["orbit", "side", "scanner"]) byId(`view-${view}`).toggleAttribute("disabled", !!tool);
    say("hint", !tool ? "" : tool.drawing ? "Click or tap each corner of the region, then save it."
      : "Drag a corner to move it, or a small ring to add one.");
    this.pilot.stage.redrawOverlay();
  }

  /** The region as the form and the outline now give it. Throws what the user must mend. */
  finished() {
    const { region, tool } = /** @type {NonNullable<RegionEditor["draft"]>} */ (this.draft);
    const fault = tool.rings.filter((ring) => tool.drawing || tool.changedRings.has(ring)).map(outlineFault).join("");
    if (fault) throw new Error(fault);
    /** @type {(id: string, what: string) => number | undefined} */
    const typed = (id, what) => (inputById(id).value.trim() ? parseTyped(inputById(id).value, what) : undefined);
    const name = inputById("region-name").value.trim();
    const spacing = typed("region-spacing", "The spacing");
    const [low, high] = [typed("region-low", "The lowest height"), typed("region-high", "The highest height")];
    const upright = selectById("region-upright").value;
    if (!name) throw new Error("Give the region a name.");
    // A region that came without a spacing has the survey's.
    if (spacing === undefined ? !this.original : spacing <= 0) throw new Error("Give a spacing above 0.");
    if ((low ?? -Infinity) >= (high ?? Infinity)) throw new Error("The lowest height must be below the highest.");

    this.lastSpacing = String(spacing ?? "");
    ringsOf(region).forEach((ring, i) => {
      if (!tool.changedRings.has(tool.rings[i])) return;
      ring.splice(0, ring.length, ...tool.rings[i], tool.rings[i][0]);
      delete region.bbox;
    });
    const edited = { name, spacing, z_min: low, z_max: high, upright: upright ? upright === "true" : undefined };
    return { ...region, properties: { ...region.properties, ...edited } };
  }

  /** @param {() => Region[]} replacement What takes the place of the region that was opened. */
  async submit(replacement) {
    const fields = byId("region-fields");
    fields.toggleAttribute("disabled", true);
    try {
      const regions = replacement();
      await this.connection.changeRegions((features) => {
        if (!this.original) return [...features, ...regions];
        const index = features.findIndex((region) => JSON.stringify(region) === this.original);
        if (index >= 0) return [...features.slice(0, index), ...regions, ...features.slice(index + 1)];
        this.original = "";
        byId("region-delete").hidden = true;
        throw new Error("This region was changed elsewhere meanwhile. Save again to add yours as a new one.");
      });
      this.close();
      byId("title").scrollIntoView({ block: "nearest" });  // The verdict will appear below it.
    } catch (error) {
      say("region-fault", causeOf(error));
    }
    fields.toggleAttribute("disabled", false);
  }
}
