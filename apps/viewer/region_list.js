import { byId, make } from "./dom.js";
import { formatLength } from "./numbers.js";
import { regionName, regionShape } from "./regions.js";

const REGION_COLOURS = { pass: "#8ff0ff", fail: "#ffb0a8", unjudged: "#ffffff" };

/** The regions of relevance, in the panel and over the cloud. */
export class RegionList {
  /** @type {(ReturnType<typeof regionShape> & {name: string, json: string, colour: string})[]} */
  shapes = [];
  /** @type {import("./region_editor.js").RegionEditor | null} */
  editor = null;

  /**
   * @param {import("./pilot.js").Pilot} pilot
   * @param {HTMLInputElement} outlines
   */
  constructor(pilot, outlines) {
    this.pilot = pilot;
    pilot.stage.layers.push((overlay) => {
      for (const { floor, frame, top, name, json, colour } of outlines.checked ? this.shapes : []) {
        if (json === this.editor?.original) continue;
        overlay.outline(frame, colour, { width: 1 });
        overlay.outline(floor, colour);
        overlay.label(top, name, colour);
      }
    });
  }

  /**
   * @param {Regions | null} regions
   * @param {Verdict | null} verdict
   */
  show(regions, verdict) {
    const { editor, pilot } = this;
    const { cloud } = pilot.stage;
    if (!cloud) return;
    const features = regions?.features ?? [];
    const results = features.map((_, i) => {
      const passed = verdict?.regions_passed?.[i];
      return passed === undefined ? "unjudged" : passed ? "pass" : "fail";
    });
    this.shapes = features.map((region, i) => ({
      ...regionShape(cloud, region),
      name: regionName(region, i),
      json: JSON.stringify(region),
      colour: REGION_COLOURS[results[i]],
    }));
    byId("regions").hidden = !editor && features.length === 0;
    byId("region-list").replaceChildren(...features.map((region, i) => {
      const { name, floor, frame } = this.shapes[i];
      const spacing = region.properties?.spacing;
      const item = make("button", { className: "item", onclick: () => pilot.flyTo([...floor, ...frame].flat()) },
        make("span", { className: "grow name" }, name),
        make("span", { className: "quiet" }, spacing ? formatLength(spacing, cloud.notes.metres) : ""));
      if (results[i] !== "unjudged") item.append(make("span", { className: `badge ${results[i]}` }, results[i]));
      const edit = editor ? [make("button", { className: "edit", onclick: () => editor.open(region) }, "Edit")] : [];
      return make("div", { className: "row" }, item, ...edit);
    }));
    pilot.stage.redrawOverlay();
  }
}
