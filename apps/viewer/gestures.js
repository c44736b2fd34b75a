import { between, minus, planDistance } from "./vectors.js";

/**
 * @typedef {object} GestureHandlers
 * @property {(pixel: Vector, slack: number) => void} press `slack` is how many pixels the pointer may miss by.
 * @property {(pixel: Vector, by: Vector, secondary: boolean) => void} drag
 * @property {(pixel: Vector, by: Vector, factor: number) => void} pinch
 * @property {(pixel: Vector, factor: number) => void} wheel
 * @property {(pixel: Vector, slack: number, twice: boolean) => void} tap
 */

/**
 * Turns mouse, pen and finger events into gestures.
 * @param {HTMLElement} surface
 * @param {GestureHandlers} handlers
 */
export function listenForGestures(surface, handlers) {
  /** @type {Map<number, Vector>} */
  const pointers = new Map();
  let moved = false;
  let lastTap = { pixel: [0, 0], time: -Infinity };
  /** @type {PointerEvent | null} */
  let mouseTap = null;

  /** @param {MouseEvent} event */
  const pixelOf = (event) => {
    const { left, top } = surface.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  };
  /** @param {PointerEvent} event */
  const slackOf = (event) => (event.pointerType === "touch" ? 20 : 8);

  surface.addEventListener("pointerdown", (event) => {
    surface.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, pixelOf(event));
    moved = pointers.size > 1;
    if (!moved) handlers.press(pixelOf(event), slackOf(event));
  });

  surface.addEventListener("pointermove", (event) => {
    const from = pointers.get(event.pointerId);
    const to = pixelOf(event);
    if (!from || (!moved && planDistance(from, to) < slackOf(event) / 2)) return;
    moved = true;
    pointers.set(event.pointerId, to);
    const other = [...pointers.values()].find((pixel) => pixel !== to);
    if (other) {
      const middle = between(to, other, 0.5);
      const factor = Math.max(planDistance(to, other), 1) / Math.max(planDistance(from, other), 1);
      handlers.pinch(middle, minus(middle, between(from, other, 0.5)), factor);
    } else {
      handlers.drag(to, minus(to, from), event.buttons > 1 || event.shiftKey || event.ctrlKey);
    }
  });

  surface.addEventListener("pointerup", (event) => {
    const isTap = pointers.delete(event.pointerId) && !moved && event.button === 0;
    mouseTap = isTap && event.pointerType === "mouse" ? event : null;
    if (!isTap || mouseTap) return;
    const pixel = pixelOf(event);
    const twice = event.timeStamp - lastTap.time < 350 && planDistance(pixel, lastTap.pixel) < slackOf(event);
    lastTap = { pixel, time: twice ? -Infinity : event.timeStamp };
    handlers.tap(pixel, slackOf(event), twice);
  });

  // The system counts a mouse's clicks, at the pace that its user has set.
  surface.addEventListener("click", ({ detail: clicks }) => {
    if (mouseTap) handlers.tap(pixelOf(mouseTap), slackOf(mouseTap), clicks === 2);
    mouseTap = null;
  });

  surface.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
  // Otherwise a quick swipe starts an unseen fling, which swallows the next tap on a button.
  surface.addEventListener("touchmove", (event) => event.preventDefault(), { passive: false });
  surface.addEventListener("contextmenu", (event) => event.preventDefault());
  surface.addEventListener("wheel", (event) => {
    event.preventDefault();
    // A pinch on a touchpad comes as small wheel steps with Ctrl.
    const pixels = event.deltaY * (event.deltaMode ? 33 : event.ctrlKey && Math.abs(event.deltaY) < 50 ? 5 : 1);
    handlers.wheel(pixelOf(event), Math.exp(-0.002 * pixels));
  }, { passive: false });
}
