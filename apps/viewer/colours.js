import { between } from "./vectors.js";

// A point's colour is red, green, blue and one of these.
export const SHOWN = 255;
export const DIMMED = 128;
export const HIDDEN = 0;

export const NO_VALUE_COLOUR = [150, 150, 158];
export const RAMP_STEPS = 256;

// The first three are those of the PNG pictures: from thin to dense, and from negative to positive.
const RAMP_STOPS = {
  "red-green": [[228, 30, 38], [250, 134, 44], [253, 230, 96], [140, 204, 78], [18, 152, 74]],
  "colour-blind": [[228, 44, 30], [250, 146, 56], [253, 240, 170], [126, 194, 230], [44, 112, 218]],
  diverging: [[40, 104, 216], [136, 186, 240], [246, 246, 242], [252, 196, 104], [214, 122, 8]],
  neutral: [[98, 76, 196], [52, 136, 220], [40, 190, 170], [160, 218, 90], [255, 238, 110]],
};

export const LABEL_COLOURS = [
  [96, 176, 244], [236, 76, 84], [84, 204, 96], [250, 220, 70], [160, 100, 240],
  [250, 146, 48], [70, 226, 216], [240, 100, 210], [236, 236, 240], [160, 108, 64],
  [60, 92, 232], [196, 244, 130], [252, 184, 190], [24, 136, 132], [204, 184, 252],
  [150, 150, 40], [164, 44, 112], [226, 196, 140], [40, 128, 48], [112, 128, 160],
];

/** @type {Record<number, [string, Vector]>} */
const LAS_CLASSES = {
  0: ["Never classified", [170, 176, 186]],
  1: ["Unclassified", [205, 208, 214]],
  2: ["Ground", [190, 150, 100]],
  3: ["Low vegetation", [190, 226, 120]],
  4: ["Medium vegetation", [120, 204, 90]],
  5: ["High vegetation", [48, 160, 80]],
  6: ["Building", [236, 98, 76]],
  7: ["Low noise", [240, 80, 220]],
  8: ["Model key point", [250, 230, 90]],
  9: ["Water", [66, 146, 244]],
  10: ["Rail", [164, 120, 220]],
  11: ["Road surface", [126, 134, 152]],
  12: ["Overlap", [240, 200, 160]],
  13: ["Guard wire", [250, 240, 150]],
  14: ["Conductor", [255, 212, 50]],
  15: ["Transmission tower", [250, 156, 50]],
  16: ["Wire connector", [130, 230, 226]],
  17: ["Bridge deck", [140, 160, 236]],
  18: ["High noise", [255, 130, 180]],
};

/** @param {keyof typeof RAMP_STOPS} name */
export function rampOf(name) {
  const stops = RAMP_STOPS[name];
  return Array.from({ length: RAMP_STEPS }, (_, step) => {
    const place = (step / (RAMP_STEPS - 1)) * (stops.length - 1);
    const below = Math.min(Math.floor(place), stops.length - 2);
    return between(stops[below], stops[below + 1], place - below).map(Math.round);
  });
}

/** @param {Vector} colour */
export const cssColour = (colour) => `rgb(${colour.join(" ")})`;

/** @type {(field: FieldNotes, value: number) => [string, Vector] | undefined} */
const lasClass = (field, value) =>
  (field.name === "classification" && !field.names?.length ? LAS_CLASSES[value] : undefined);

/** @type {(field: FieldNotes, value: number) => string} */
export const labelName = (field, value) =>
  (Number.isNaN(value) ? "none" : `${value} ${field.names?.[value] ?? lasClass(field, value)?.[0] ?? ""}`.trim());

/**
 * A small label has the same colour in every page. The others take the colours that are left.
 * @param {FieldNotes} field
 * @param {number[]} values The most frequent first.
 */
export function labelColours(field, values) {
  const own = values.map((value) =>
    (Number.isFinite(value) ? lasClass(field, value)?.[1] ?? LABEL_COLOURS[value] : NO_VALUE_COLOUR));
  const spare = LABEL_COLOURS.filter((colour) => !own.includes(colour));
  // Steps of the golden angle keep the hues of near values apart.
  const byHue = (/** @type {number} */ value) =>
    [0, 1, 2].map((channel) => Math.round(160 + 82 * Math.cos(2.39996 * value - (channel * 2 * Math.PI) / 3)));
  return values.map((value, i) => own[i] ?? spare.shift() ?? byHue(value));
}

/**
 * @param {Uint8Array} colours
 * @param {number} row
 * @param {Vector} colour
 */
export function paintRow(colours, row, colour) {
  colours[4 * row] = colour[0];
  colours[4 * row + 1] = colour[1];
  colours[4 * row + 2] = colour[2];
  colours[4 * row + 3] = SHOWN;
}
