import { byId, inputById, selectById } from "./dom.js";
import { clamp } from "./numbers.js";

/**
 * When each frame is due, in seconds. Long waits are cut short.
 * @param {Replay} replay
 */
function scheduleOf({ frames, every }) {
  let due = 0;
  return frames.map(({ time }, i) => (due += i && clamp((time ?? 0) - (frames[i - 1].time ?? 0), 0.001, every)));
}

/** Chooses the frame of a replay, by the clock or as the user asks. */
export class Player {
  index = 0;
  /** The request for the next tick, or 0 while it is paused. */
  ticking = 0;
  scrubber = inputById("scrubber");
  speed = selectById("speed");

  /**
   * @param {Replay} replay
   * @param {(index: number) => void} onFrame
   */
  constructor(replay, onFrame) {
    this.schedule = scheduleOf(replay);
    this.last = replay.frames.length - 1;
    this.onFrame = onFrame;
    this.scrubber.max = String(this.last);
    this.scrubber.oninput = () => this.stopAt(this.scrubber.valueAsNumber);
    byId("play").onclick = () => this.toggle();
    byId("step-back").onclick = () => this.stopAt(this.index - 1);
    byId("step-on").onclick = () => this.stopAt(this.index + 1);
    addEventListener("keydown", (event) => this.press(event));
    this.show(0);
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    // Space also presses buttons, and Home and End also move sliders.
    const owners = event.key === " " ? "button, summary, select, input:not([type=range])"
      : event.key.length > 1 ? "aside, select" : "input:not([type])";
    const isTaken = event.target instanceof Element && event.target.closest(owners);
    const isShortcut = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
    /** @type {Record<string, (() => void) | undefined>} */
    const actions = {
      " ": () => this.toggle(),
      ",": () => this.stopAt(this.index - 1),
      ".": () => this.stopAt(this.index + 1),
      home: () => this.stopAt(0),
      end: () => this.stopAt(this.last),
      "[": () => this.changeSpeed(-1),
      "]": () => this.changeSpeed(1),
      t: () => byId("truth").click(),
    };
    const action = actions[event.key.toLowerCase()];
    if (!action || isTaken || isShortcut) return;
    event.preventDefault();
    action();
  }

  /** @param {number} notches */
  changeSpeed(notches) {
    this.speed.selectedIndex = clamp(this.speed.selectedIndex + notches, 0, this.speed.length - 1);
  }

  toggle() {
    if (this.ticking) this.stopAt(this.index);
    else this.play();
  }

  play() {
    if (this.index === this.last) this.show(0);
    let clock = this.schedule[this.index];
    /** @type {number | undefined} */
    let before;
    const tick = (/** @type {number} */ now) => {
      // A hidden tab gets no ticks, and goes on where it was.
      clock += (Math.min(now - (before ?? now), 500) / 1000) * Number(this.speed.value);
      before = now;
      let due = this.index;
      while (due < this.last && this.schedule[due + 1] <= clock) ++due;
      if (due === this.last) return this.stopAt(due);
      if (due !== this.index) this.show(due);
      this.ticking = requestAnimationFrame(tick);
    };
    this.ticking = requestAnimationFrame(tick);
    byId("play").textContent = "Pause";
  }

  /** @param {number} index */
  stopAt(index) {
    cancelAnimationFrame(this.ticking);
    this.ticking = 0;
    byId("play").textContent = "Play";
    this.show(clamp(index, 0, this.last));
  }

  /** @param {number} index */
  show(index) {
    this.index = this.scrubber.valueAsNumber = index;
    this.onFrame(index);
  }
}
