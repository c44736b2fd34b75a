import { byId, canvasById, freshPen, make, pixelRatio, swatchOf } from "./dom.js";
import { clamp, formatCount } from "./numbers.js";

const TIMELINE_COLOURS = { sent: "#6cc4ff", skipped: "#555b66", stale: "#ff6b5e" };
/** Half the scrubber's knob, so that each frame lies under it. */
const TIMELINE_INSET = 3;

/** @param {ReplayFrame[]} frames */
export function totalSpan(frames) {
  const total = (/** @type {keyof ReplayFrame["span"]} */ name) =>
    frames.reduce((sum, { span }) => sum + span[name], 0);
  return { frames: total("frames"), sent: total("sent"), stale: total("stale") };
}

/**
 * Column by column, so that one stale frame shows among thousands. A bar's height is the share that was sent.
 * @param {ReplayFrame[]} frames
 */
function drawTimeline(frames) {
  const canvas = canvasById("timeline");
  const pen = freshPen(canvas);
  pen.resetTransform();
  const inset = TIMELINE_INSET * pixelRatio();
  const last = frames.length - 1;
  const indexAt = (/** @type {number} */ x) =>
    clamp(Math.round(((x - inset) / Math.max(canvas.width - 2 * inset, 1)) * last), 0, last);
  const [top, base, lane, bottom] = [0.12, 0.62, 0.68, 0.88].map((share) => Math.round(share * canvas.height));
  /** @type {(colour: string, x: number, from: number, to: number) => void} */
  const bar = (colour, x, from, to) => Object.assign(pen, { fillStyle: colour }).fillRect(x, from, 1, to - from);
  for (let x = 0; x < canvas.width; ++x) {
    const span = totalSpan(frames.slice(indexAt(x), Math.max(indexAt(x + 1), indexAt(x) + 1)));
    bar(TIMELINE_COLOURS.skipped, x, top, base);
    bar(TIMELINE_COLOURS.sent, x, base - Math.ceil(((base - top) * span.sent) / span.frames), base);
    bar(span.stale ? TIMELINE_COLOURS.stale : "#1e2127", x, lane, bottom);
  }
}

/**
 * The strip behind the scrubber, and its key.
 * @param {ReplayFrame[]} frames
 */
export function showTimeline(frames) {
  const { frames: count, sent, stale } = totalSpan(frames);
  const counts = [sent, count - sent, stale];
  byId("timeline-key").replaceChildren(...Object.entries(TIMELINE_COLOURS).map(([name, colour], i) =>
    make("span", {}, swatchOf(colour), `${formatCount(counts[i])} ${name}`)));
  new ResizeObserver(() => drawTimeline(frames)).observe(byId("timeline"));
}
