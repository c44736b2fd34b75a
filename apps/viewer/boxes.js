import { LABEL_COLOURS } from "./colours.js";
import { byId, inputById, make, say, swatchOf } from "./dom.js";
import { formatCount } from "./numbers.js";

/** Of the label colours: first those that the heights do not have, and never the truth's white. */
const BOX_COLOUR_ORDER = [5, 7, 1, 12, 14, 17, 6, 3, 9, 0, 2, 4, 11, 16, 13, 15, 10, 18, 19];
const TRUTH_COLOUR = "#ffffff";

/**
 * The corners of its floor, and of its top.
 * @param {PackedBox} box
 */
export function cornersOf([, , x, y, z, length, width, height, yaw]) {
  const [cos, sin] = [Math.cos(yaw), Math.sin(yaw)];
  return [-height, height].map((up) => [[length, width], [-length, width], [-length, -width], [length, -width]]
    .map(([along, left]) => [x + (along * cos - left * sin) / 2, y + (along * sin + left * cos) / 2, z + up / 2]));
}

/** @param {PackedBox} box */
function wireframeOf(box) {
  const [floor, top] = cornersOf(box);
  return [floor, top, ...floor.map((corner, i) => [corner, top[i]])];
}

/** The boxes of a replay's frame, and the list of their classes, each of which can be hidden. */
export class Boxes {
  truth = inputById("truth");
  labels = inputById("box-labels");

  /**
   * @param {import("./stage.js").Stage} stage
   * @param {ReplayFrame[]} frames
   */
  constructor(stage, frames) {
    this.frame = frames[0];
    const names = new Set(frames.flatMap(({ boxes, truth }) => [...boxes, ...truth ?? []].map(([name]) => name)));
    this.classes = new Map([...names].sort().map((name, i) => {
      const channels = LABEL_COLOURS[BOX_COLOUR_ORDER[i % BOX_COLOUR_ORDER.length]];
      return [name, {
        colour: `#${channels.map((channel) => channel.toString(16).padStart(2, "0")).join("")}`,
        wanted: make("input", { type: "checkbox", checked: true }),
        count: make("span", { className: "quiet" }),
      }];
    }));
    byId("box-classes").replaceChildren(...[...this.classes].map(([name, { colour, wanted, count }]) =>
      make("label", { className: "row" }, wanted, swatchOf(colour), make("span", { className: "grow name" }, name),
        count)));
    byId("boxes").hidden = names.size === 0;
    byId("boxes").onchange = () => stage.redrawOverlay();
    byId("truth-label").hidden = !frames.some(({ truth }) => truth?.length);
    stage.layers.push((overlay) => this.draw(overlay));
  }

  /** @param {ReplayFrame} frame */
  show(frame) {
    this.frame = frame;
    for (const [name, { count }] of this.classes) {
      count.textContent = formatCount(frame.boxes.filter(([own]) => own === name).length);
    }
    say("truth-count", frame.truth ? formatCount(frame.truth.length) : "");
  }

  /** @param {import("./overlay.js").Overlay} overlay */
  draw(overlay) {
    const { boxes, truth, stale } = this.frame;
    const isWanted = (/** @type {PackedBox} */ [name]) => this.classes.get(name)?.wanted.checked;
    const colourOf = (/** @type {PackedBox} */ [name]) => this.classes.get(name)?.colour ?? TRUTH_COLOUR;
    if (truth && this.truth.checked) {
      overlay.outline(truth.filter(isWanted).flatMap(wireframeOf), TRUTH_COLOUR, { width: 1 });
    }
    const shown = boxes.filter(isWanted).sort((a, b) => b[1] - a[1]);
    for (const box of shown) overlay.outline(wireframeOf(box), colourOf(box), { dashed: stale });
    if (!this.labels.checked) return;
    for (const box of shown) {
      const letters = [...box[0]];
      const name = letters.length > 20 ? `${letters.slice(0, 19).join("")}…` : box[0];
      overlay.caption(cornersOf(box)[1], `${name} ${box[1].toFixed(2)}`, colourOf(box));
    }
  }
}
