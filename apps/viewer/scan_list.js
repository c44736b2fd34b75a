import { byId, make, say } from "./dom.js";
import { counted, formatLength, formatNumber, formatShare } from "./numbers.js";

/**
 * @param {Scan} scan
 * @param {boolean} metres
 */
function scanItem({ name, status, base, points, message, seconds, refinement }, metres) {
  const lines = [];
  if (status === "merged") {
    const time = seconds ? ` in ${formatNumber(seconds, 2)} s` : "";
    lines.push(`${base ? "Base model, " : ""}${counted(points, "point")}${time}`);
  }
  if (refinement) {
    const { residual, overlap, shift, rotation_degrees: degrees } = refinement;
    lines.push(`ICP residual ${formatLength(residual, metres)}, overlap ${formatShare(overlap)}`);
    lines.push(`Moved by ${formatLength(shift, metres)} and ${Number(degrees.toFixed(3))}°`);
  }
  return make("li", {},
    make("div", { className: "row" }, make("span", { className: "grow name" }, name),
      make("span", { className: `badge ${status}` }, status)),
    ...lines.map((line) => make("div", { className: "quiet" }, line)),
    message ? make("div", { className: status === "error" ? "fault" : "caution" }, message) : "");
}

/**
 * @param {Scan[]} scans
 * @param {boolean} metres
 */
export function showScans(scans, metres) {
  const errors = scans.filter(({ status }) => status === "error").length;
  byId("scans").hidden = false;
  say("scans-title", `Scans (${scans.length}${errors ? `, ${counted(errors, "error")}` : ""})`);
  // What needs attention first, then the newest.
  const ordered = [...scans].reverse().sort((a, b) => Number(a.status === "merged") - Number(b.status === "merged"));
  byId("scan-list").replaceChildren(...ordered.map((scan) => scanItem(scan, metres)));
  byId("no-scans").hidden = scans.length > 0;
}
