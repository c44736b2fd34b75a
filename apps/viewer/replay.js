import { Boxes, cornersOf } from "./boxes.js";
import { byId, make, say } from "./dom.js";
import { counted, formatCount, formatNumber } from "./numbers.js";
import { Player } from "./player.js";
import { showTimeline, totalSpan } from "./timeline.js";
import { planDistance } from "./vectors.js";

/**
 * @param {Scene} scene
 * @param {Replay} replay
 */
function describeReplay({ shown, valid_points: valid }, { frames, every }) {
  const { frames: count } = totalSpan(frames);
  say("summary", `A replay of ${counted(count, "frame")}`);
  const notes = [];
  if (every > 1) notes.push(`To stay small, the page keeps one frame in ${formatCount(every)}.`);
  if (shown < valid) {
    const [kept, all] = [shown, valid].map((points) => Math.round(points / frames.length));
    notes.push(`Frames are thinned from about ${counted(all, "point")} to ${formatCount(kept)}, least near boxes.`);
  }
  say("notes", notes.join(" "));
}

/** @param {ReplayFrame} frame */
function describeFrame({ frame, file, time, stale, source_frame: source, bytes, latency, mean_iou: iou }) {
  const title = `Frame ${frame}${time === null ? "" : ` · ${time.toFixed(2)} s`}`;
  const facts = [
    title,
    bytes ? `sent ${formatNumber(bytes / 1000)} kB` : "skipped",
    latency === null ? "" : `latency ${formatNumber(1000 * latency)} ms`,
    source === null ? "" : `boxes from frame ${source}`,
    iou === null ? "" : `mean IoU ${iou.toFixed(2)}`,
  ];
  byId("frame-facts").replaceChildren(...facts.map((fact) => make("span", {}, fact)),
    make("span", { className: "name", title: file }, file));
  byId("scrubber").setAttribute("aria-valuetext", title);
  say("stale-notice", !stale ? "" : source === null ? "No answer from the server yet."
    : "Stale boxes: the server is late or gone.");
}

/**
 * The points out to the nearer boxes. A scanner's far returns would shrink the boxes to dots.
 * @param {Vector[]} bulk
 * @param {ReplayFrame[]} frames
 */
function sceneOfAction(bulk, frames) {
  const corners = frames.flatMap(({ boxes }) => boxes.map((box) => cornersOf(box)[0][0]));
  if (bulk.length === 0) return corners;
  const middle = [0, 1].map((axis) => Float64Array.from(bulk, (point) => point[axis]).sort()[bulk.length >> 1]);
  const reachOf = (/** @type {Vector[]} */ positions, /** @type {number} */ share) =>
    Float64Array.from(positions, (at) => planDistance(at, middle)).sort()[Math.floor(share * positions.length)] ?? 0;
  const reach = Math.max(reachOf(bulk, 0.5), reachOf(corners, 0.6));
  return bulk.filter((position) => planDistance(position, middle) <= reach);
}

/**
 * The stage holds the points of all frames, so they share one colour scale, and shows those of one.
 * @param {Scene} scene
 * @param {Replay} replay With at least one frame.
 * @param {import("./pilot.js").Pilot} pilot
 */
export function showReplay(scene, replay, pilot) {
  const { stage } = pilot;
  const { frames } = replay;
  byId("player").hidden = byId("replay-keys").hidden = false;
  document.body.classList.add("replay");
  describeReplay(scene, replay);
  showTimeline(frames);
  stage.pointSize.valueAsNumber = scene.shown / frames.length > 30_000 ? 2 : 3;
  pilot.home = sceneOfAction(stage.cloud?.bulk ?? [], frames);
  pilot.fit();

  const boxes = new Boxes(stage, frames);
  let end = 0;
  const rows = frames.map(({ shown }) => ({ first: (end += shown) - shown, count: shown }));
  const player = new Player(replay, (index) => {
    stage.rows = rows[index];
    stage.redraw();
    pilot.onPick(-1);
    boxes.show(frames[index]);
    describeFrame(frames[index]);
    say("status", frames[index].shown ? "" : "This frame has no points.");
  });
  if (!matchMedia("(prefers-reduced-motion: reduce)").matches) player.play();
}
