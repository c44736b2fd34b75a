import { boxAround } from "./vectors.js";

/**
 * The rings as they are stored: each repeats its first corner.
 * @param {Region} region
 */
export const ringsOf = ({ geometry }) =>
  (geometry.type === "Polygon" ? geometry.coordinates : geometry.coordinates.flat());

/** @type {(region: Region, index: number) => string} */
export const regionName = (region, index) => String(region.properties?.name ?? "") || `Region ${index + 1}`;

/**
 * The positions of a region's outline. Where it gives no height, it lies on the ground.
 * @param {import("./cloud.js").Cloud} cloud
 * @param {Region} region
 */
export function regionShape(cloud, region) {
  const plan = ringsOf(region).map((ring) => ring.map(([x, y]) => cloud.positionOf([x, y])));
  const corners = plan.flat();
  const { min, max } = boxAround(corners.length ? corners : [[0, 0]]);
  const middle = [(min[0] + max[0]) / 2, (min[1] + max[1]) / 2];
  const [bottom, top] = [region.properties?.z_min, region.properties?.z_max]
    .map((z) => (typeof z === "number" ? z * cloud.notes.scale[2] : undefined));
  const low = bottom ?? Math.min(cloud.groundAt(middle), top ?? Infinity);
  const high = top ?? low;
  const floor = plan.map((ring) => ring.map(([x, y]) => [x, y, low]));
  const roof = high > low ? plan.map((ring) => ring.map(([x, y]) => [x, y, high])) : [];
  const posts = high > low && corners.length < 50 ? corners.map(([x, y]) => [[x, y, low], [x, y, high]]) : [];
  return { floor, frame: [...roof, ...posts], top: [middle[0], max[1], high] };
}

/**
 * Why a ring that was drawn is no outline, or "".
 * @param {Ring} corners The first is not repeated.
 */
export function outlineFault(corners) {
  if (corners.length < 3) return "A region needs at least three corners.";
  /** @type {(a: Vector, b: Vector, c: Vector) => number} */
  const side = (a, b, c) => Math.sign((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]));
  if (corners.every((corner) => side(corners[0], corners[1], corner) === 0)) return "The corners lie on one line.";
  const edges = corners.map((corner, i) => [corner, corners[(i + 1) % corners.length]]);
  const crosses = edges.some(([a, b]) =>
    edges.some(([c, d]) => side(a, b, c) * side(a, b, d) < 0 && side(c, d, a) * side(c, d, b) < 0));
  return crosses ? "The outline crosses itself." : "";
}
