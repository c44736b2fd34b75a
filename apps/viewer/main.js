import { Cloud } from "./cloud.js";
import { ColourPanel } from "./colour_panel.js";
import { Connection } from "./connection.js";
import { byId, causeOf, inputById, say } from "./dom.js";
import { HeightCut } from "./height_cut.js";
import { counted, formatCount, formatLength } from "./numbers.js";
import { Pilot } from "./pilot.js";
import { PointCard } from "./point_card.js";
import { RegionEditor } from "./region_editor.js";
import { RegionList } from "./region_list.js";
import { showReplay } from "./replay.js";
import { showScans } from "./scan_list.js";
import { Stage } from "./stage.js";
import { planDistance } from "./vectors.js";
import { VerdictPanel } from "./verdict_panel.js";

const stage = new Stage();
const pilot = new Pilot(stage);
const colourPanel = new ColourPanel(stage);
const heightCut = new HeightCut(stage);
const verdictPanel = new VerdictPanel(pilot, inputById("outlines"));
const regionList = new RegionList(pilot, inputById("outlines"));
new PointCard(pilot);

/** @param {Scene} scene */
function describe({ title, crs, metres, points, valid_points: valid, shown, cell, left_out: leftOut }) {
  document.title = title ? `${title} – pointcl` : "pointcl";
  say("title", title);
  const unit = metres || points === 0 ? "" : "unit unknown (give --unit)";
  say("summary", [counted(points, "point"), crs, unit].filter(Boolean).join(" · "));
  const notes = [];
  if (shown < valid) {
    const side = formatLength(cell, metres).replace(" ", "\u00a0");
    const how = cell ? ` with cells of ${side}; sparser areas keep their points` : "";
    notes.push(`Thinned to ${counted(shown, "point")}${how}.`);
  }
  if (valid < points) notes.push(`Without a position: ${formatCount(points - valid)}.`);
  if (leftOut.length) notes.push(`Fields left out: ${leftOut.join(", ")}.`);
  say("notes", notes.join(" "));
}

/**
 * @param {Scene} scene
 * @param {boolean} live
 */
async function showScene(scene, live) {
  const cloud = await Cloud.unpack(scene);
  const first = !stage.cloud?.count;
  stage.setCloud(cloud);
  describe(scene);
  colourPanel.show(cloud);
  heightCut.show();
  say("status", cloud.count ? "" : live ? "Waiting for the first scan." : "There are no points to show.");
  if (scene.scanner) pilot.scanner = cloud.positionOf(scene.scanner);
  pilot.home = cloud.bulk;
  if (!first) return;
  pilot.atHome = true;
  pilot.setView(live || scene.verdict ? "top" : "orbit");
}

/** @param {{regions: Regions | null, verdict: Verdict | null}} judged */
function showJudgement({ regions, verdict }) {
  verdictPanel.show(verdict);
  regionList.show(regions, verdict);
  byId("outlines-label").hidden = !verdict?.places.length && !regions?.features.length;
  const { cloud } = stage;
  if (!cloud) return;
  // What was missed lies beside the points. A region that is far off would shrink them to a dot.
  const wanted = [...regionList.shapes, ...verdictPanel.shapes].flatMap(({ floor }) => floor.flat())
    .filter((corner) => !cloud.count || planDistance(corner, cloud.middle) < 3 * cloud.extent);
  pilot.home = [...cloud.bulk, ...wanted];
  if (pilot.atHome && !pilot.tool) pilot.fit();
}

/** @param {HTMLElement} holder */
async function showReport(holder) {
  let scene;
  try {
    scene = JSON.parse(holder.textContent ?? "");
  } catch {
    throw new Error("This file is damaged.");
  }
  holder.remove();
  await showScene(scene, false);
  showJudgement(scene);
  if (scene.replay?.frames.length) showReplay(scene, scene.replay, pilot);
}

function followSurvey() {
  const connection = new Connection();
  regionList.editor = new RegionEditor(pilot, connection);
  connection.follow((state) => {
    showScans(state.scans, stage.cloud?.notes.metres ?? false);
    showJudgement(state);
    say("regions-fault", state.regions_error);
  }, (scene) => showScene(scene, true));
}

inputById("outlines").onchange = () => stage.redrawOverlay();
byId("panel-toggle").onclick = () => {
  byId("panel-toggle").setAttribute("aria-pressed", String(!document.body.classList.toggle("no-panel")));
};
if (byId("scene").hasChildNodes()) showReport(byId("scene")).catch((error) => say("status", causeOf(error)));
else followSurvey();
