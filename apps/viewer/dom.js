/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id */
export const inputById = (id) => /** @type {HTMLInputElement} */ (byId(id));

/** @param {string} id */
export const selectById = (id) => /** @type {HTMLSelectElement} */ (byId(id));

/** @param {string} id */
export const canvasById = (id) => /** @type {HTMLCanvasElement} */ (byId(id));

/**
 * Strings among the children become text, never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** @param {string} colour As in CSS. */
export function swatchOf(colour) {
  const swatch = make("span", { className: "swatch" });
  swatch.style.background = colour;
  return swatch;
}

/**
 * Hides the element if the text is empty.
 * @param {string} id
 * @param {string} text
 */
export function say(id, text) {
  byId(id).textContent = text;
  byId(id).hidden = !text;
}

/**
 * @param {string} id A description list.
 * @param {string[][]} pairs
 */
export function listPairs(id, pairs) {
  byId(id).replaceChildren(...pairs.map(([name, value]) =>
    make("div", {}, make("dt", {}, name), make("dd", {}, value))));
}

/** @param {unknown} error */
export const causeOf = (error) => (error instanceof Error ? error.message : String(error));

/** Device pixels to a CSS pixel. More than 2 cost time and show nothing. */
export const pixelRatio = () => Math.min(devicePixelRatio, 2);

/**
 * Clears a canvas, and gives a pen that draws on it in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 */
export function freshPen(canvas) {
  canvas.width = Math.round(canvas.clientWidth * pixelRatio());
  canvas.height = Math.round(canvas.clientHeight * pixelRatio());
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.scale(pixelRatio(), pixelRatio());
  pen.font = "12px system-ui, sans-serif";
  pen.lineJoin = "round";
  return pen;
}
