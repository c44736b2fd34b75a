import { SHOWN } from "./colours.js";

/**
 * The row of the point that is seen at a pixel, or else of the closest within `slack` pixels, or -1.
 * @param {import("./cloud.js").Cloud} cloud
 * @param {Uint8Array} colours
 * @param {import("./camera.js").Camera} camera
 * @param {Vector} pixel
 * @param {{radius: number, slack: number, stride: number, rows: import("./stage.js").Rows}} search
 *   `radius` is that of a dot.
 */
export function pickRow(cloud, colours, camera, pixel, { radius, slack, stride, rows }) {
  const [[rightX, rightY], [upX, upY, upZ], [aheadX, aheadY, aheadZ]] = camera.basis;
  const { distance, focalLength, isFlat, near } = camera;
  const [xs, ys, zs] = cloud.axes.map((axis) => axis.stored);
  const [stepX, stepY, stepZ] = cloud.positionOf(cloud.axes.map((axis) => axis.step));
  const [startX, startY, startZ] = cloud.positionOf(cloud.axes.map((axis) => axis.offset))
    .map((start, axis) => start - camera.target[axis]);
  const headroom = camera.ceiling - camera.target[2];
  const wantedRight = pixel[0] - camera.width / 2;
  const wantedUp = camera.height / 2 - pixel[1];

  let best = -1;
  let bestMiss = (radius + slack) ** 2;
  let bestDepth = Infinity;
  for (let row = rows.first; row < rows.first + rows.count; row += stride) {
    const x = startX + xs[row] * stepX;
    const y = startY + ys[row] * stepY;
    const z = startZ + zs[row] * stepZ;
    const depth = x * aheadX + y * aheadY + z * aheadZ + distance;
    if (depth <= near || z > headroom || colours[4 * row + 3] !== SHOWN) continue;
    const pixels = focalLength / (isFlat ? distance : depth);
    const right = (x * rightX + y * rightY) * pixels - wantedRight;
    const up = (x * upX + y * upY + z * upZ) * pixels - wantedUp;
    const miss = Math.max(right * right + up * up, radius * radius);
    if (miss < bestMiss || (miss === bestMiss && depth < bestDepth)) {
      best = row;
      bestMiss = miss;
      bestDepth = depth;
    }
  }
  return best;
}
