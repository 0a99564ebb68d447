// Tracks that are missing, and files that could not be analysed.

import { $, make } from "../../dom.js";
import { scan } from "../../status.js";
import { trackRow } from "../../tracks.js";
import { shortList } from "./lists.js";
import { clearMissing } from "./removing.js";

const lostRow = (track) => trackRow(track, { note: track.path, details: false });

function failureRow({ path, reason }) {
  const sentence = `${reason[0].toUpperCase()}${reason.slice(1)}.`;
  return make("li", {}, make("div", {}, make("b", {}, path), make("p.quiet", {}, sentence)));
}

const drawMissing = shortList($("missing-list"), lostRow);
const drawFailed = shortList($("failed-list"), failureRow);

export function drawTroubles({ counts, missing, failed }) {
  drawMissing(missing, counts.missing);
  drawFailed(failed, counts.failed);
}

$("clear-missing").onclick = clearMissing;
$("retry").onclick = () => scan({ retry: true });
