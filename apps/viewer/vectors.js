/**
 * a + factor * b
 * @type {(a: Vector, b: Vector, factor?: number) => Vector}
 */
export const plus = (a, b, factor = 1) => a.map((value, axis) => value + factor * b[axis]);

/** @type {(a: Vector, b: Vector) => Vector} */
export const minus = (a, b) => plus(a, b, -1);

/** @type {(a: Vector, b: Vector) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** @type {(a: Vector, b: Vector, share: number) => Vector} */
export const between = (a, b, share) => plus(a, minus(b, a), share);

/** @type {(a: Vector, b: Vector) => number} */
export const planDistance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

/** @param {Vector[]} points At least one. */
export function boxAround(points) {
  const min = [...points[0]];
  const max = [...points[0]];
  for (const point of points) {
    for (let axis = 0; axis < min.length; ++axis) {
      min[axis] = Math.min(min[axis], point[axis]);
      max[axis] = Math.max(max[axis], point[axis]);
    }
  }
  return { min, max };
}
