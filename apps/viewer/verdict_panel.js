import { byId, listPairs, make, say } from "./dom.js";
import { formatCount } from "./numbers.js";

const PLACE_COLOUR = "#ff7ae6";
const NUMBERED_PLACES = 12;

/** @param {Verdict["tables"][number]} table */
function verdictTable({ title, heads, rows }) {
  /** @type {(tag: "th" | "td", cells: string[]) => HTMLElement} */
  const line = (tag, cells) => make("tr", {}, ...cells.map((cell) => make(tag, {}, cell)));
  return make("div", {}, make("h3", {}, title), make("div", { className: "wide" },
    make("table", {}, make("thead", {}, line("th", heads)), make("tbody", {}, ...rows.map((row) => line("td", row))))));
}

/**
 * The positions of a place's outline. One with a range of heights is a box.
 * @param {import("./cloud.js").Cloud} cloud
 * @param {Place} place
 */
function placeShape(cloud, { centre, min, max, rings }) {
  const ground = cloud.groundAt(cloud.positionOf([centre[0], centre[1]])) / cloud.notes.scale[2];
  const plan = rings.length ? rings : [[[min[0], min[1]], [max[0], min[1]], [max[0], max[1]], [min[0], max[1]]]];
  const [low, high] = [min[2] ?? ground, max[2] ?? ground];
  /** @type {(ring: Ring, z: number) => Vector[]} */
  const at = (ring, z) => ring.map(([x, y]) => cloud.positionOf([x, y, z]));
  const floor = plan.map((ring) => at(ring, low));
  const roof = high > low ? plan.map((ring) => at(ring, high)) : [];
  const posts = rings.length || high === low ? [] : floor[0].map((corner, i) => [corner, roof[0][i]]);
  return { floor, frame: [...roof, ...posts], centre: cloud.positionOf([centre[0], centre[1], centre[2] ?? ground]) };
}

/** Pass or fail, why, and where. */
export class VerdictPanel {
  /** @type {ReturnType<typeof placeShape>[]} */
  shapes = [];
  chosen = -1;
  shownJson = "";

  /**
   * @param {import("./pilot.js").Pilot} pilot
   * @param {HTMLInputElement} outlines
   */
  constructor(pilot, outlines) {
    this.pilot = pilot;
    pilot.stage.layers.push((overlay) => {
      if (outlines.checked) this.draw(overlay);
    });
  }

  /** @param {Verdict | null} verdict */
  show(verdict) {
    const { cloud } = this.pilot.stage;
    this.shapes = cloud && verdict ? verdict.places.map((place) => placeShape(cloud, place)) : [];
    this.pilot.stage.redrawOverlay();
    // An unchanged list keeps its scroll position and its chosen place.
    if (JSON.stringify(verdict) === this.shownJson) return;
    this.shownJson = JSON.stringify(verdict);
    this.chosen = -1;
    byId("verdict").hidden = byId("findings").hidden = !verdict;
    byId("places").hidden = !verdict?.places.length;
    if (!verdict) return;

    byId("verdict").className = verdict.passed ? "pass" : "fail";
    say("verdict-word", verdict.passed ? "Pass" : "Fail");
    say("verdict-headline", verdict.headline.replace(/^(?:Pass|Fail): (.)/, (_, first) => first.toUpperCase()));
    listPairs("facts", verdict.facts);
    byId("tables").replaceChildren(...verdict.tables.map(verdictTable));
    say("places-title", `${verdict.places_title} (${formatCount(verdict.place_count)})`);
    byId("place-list").replaceChildren(...verdict.places.map(({ label }, i) =>
      make("button", { className: "item", onclick: () => this.choose(i) },
        make("span", { className: "rank" }, String(i + 1)), make("span", { className: "grow" }, label))));
    const more = verdict.place_count > verdict.places.length;
    say("places-more", more ? `The largest ${formatCount(verdict.places.length)} are listed and drawn.` : "");
  }

  /** @param {number} index */
  choose(index) {
    const shape = this.shapes[index];
    if (!shape) return;
    this.chosen = index;
    [...byId("place-list").children].forEach((item, i) => item.setAttribute("aria-current", String(i === index)));
    this.pilot.flyTo([...shape.floor, ...shape.frame].flat());
  }

  /** @param {import("./overlay.js").Overlay} overlay */
  draw(overlay) {
    for (const { floor } of this.shapes) overlay.outline(floor, PLACE_COLOUR, { width: 1.25, filled: true });
    overlay.outline(this.shapes.flatMap(({ frame }) => frame), PLACE_COLOUR, { width: 1 });
    const chosen = this.shapes[this.chosen];
    if (chosen) overlay.outline([...chosen.floor, ...chosen.frame], "#ffffff");
    if (chosen) overlay.label(chosen.centre, String(this.chosen + 1), "#ffffff");
    this.shapes.slice(0, NUMBERED_PLACES).forEach(({ centre }, i) => {
      if (overlay.hasRoomAt(centre)) overlay.label(centre, String(i + 1), "#ffffff");
    });
  }
}
