import { inputById, say } from "./dom.js";
import { clamp } from "./numbers.js";

/** Hides the points above a height, so that a floor can be judged under its ceiling or its trees. */
export class HeightCut {
  slider = inputById("cut");

  /** @param {import("./stage.js").Stage} stage */
  constructor(stage) {
    this.stage = stage;
    this.slider.oninput = () => this.slide();
  }

  slide() {
    const { camera, cloud } = this.stage;
    if (!cloud) return;
    const [low, high] = [cloud.box.min[2], cloud.box.max[2]];
    const scale = cloud.notes.scale[2];
    const decimals = clamp(Math.ceil(-Math.log10((high - low || 1) / scale / 200)), 0, 20);
    const height = ((low + this.slider.valueAsNumber * (high - low)) / scale).toFixed(decimals);
    const cuts = this.slider.valueAsNumber < 1;
    camera.ceiling = cuts ? Number(height) * scale : Infinity;
    say("cut-height", cuts ? `${height} ${cloud.unitOf(2)}`.trim() : "nothing");
    this.stage.redraw();
  }

  /** A new cloud keeps the height, which may move the knob. */
  show() {
    const { camera, cloud } = this.stage;
    if (!cloud) return;
    const share = (camera.ceiling - cloud.box.min[2]) / (cloud.box.max[2] - cloud.box.min[2] || 1);
    this.slider.valueAsNumber = clamp(share, 0, 1);
  }
}
