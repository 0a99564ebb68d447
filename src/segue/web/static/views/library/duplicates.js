// The recordings that the library holds more than once.

import { call, post } from "../../api.js";
import { $, clock, count, drawEach, make } from "../../dom.js";
import { setProgress } from "../../status.js";
import { follow } from "./following.js";

const PAGE = 10;
let offset = 0;

const update = follow(() => `duplicates?offset=${offset}&limit=${PAGE}`, draw);

function draw(found) {
  const { job, recordings, more } = found;
  if (offset && !recordings?.length) turnTo(recordings ? offset - PAGE : 0);
  $("find-duplicates").hidden = job.running;
  $("stop-duplicates").hidden = $("duplicates-progress").hidden = !job.running;
  setProgress($("duplicates-progress"), job);
  $("duplicates-state").textContent = described(found);
  $("duplicates-problem").textContent = job.error ?? "";
  drawEach($("duplicates"), recordings ?? [], row);
  $("duplicates-pages").hidden = !offset && !more;
  $("earlier-duplicates").disabled = !offset;
  $("later-duplicates").disabled = !more;
  return job.running;
}

function described({ job, recordings, total }) {
  if (job.running && !job.total) return "Looking for copies.";
  if (job.running) return `Comparing: ${job.done.toLocaleString()} of ${job.total.toLocaleString()}`;
  if (!recordings) return "Segue finds copies by their sound, whatever their tags or format.";
  if (!total) return "No recording is in the library twice.";
  const range = total > PAGE ? ` These are ${offset + 1} to ${offset + recordings.length}.` : "";
  return (
    `${count(total, "recording")} with more than one copy.${range} ` +
    "Segue plays the best copy, and deletes none."
  );
}

function row({ name, copies }) {
  const list = make("ul.copies", {}, ...copies.map(copyRow));
  return make("li", {}, make("div", {}, make("b", { dir: "auto" }, name), list));
}

function copyRow({ path, start, duration, codec, bitrate, size }, place) {
  const digits = { minimumFractionDigits: 1, maximumFractionDigits: 1 };
  const facts = [
    codec,
    bitrate && `${Math.round(bitrate / 1000).toLocaleString()} kbit/s`,
    size && `${(size / 1e6).toLocaleString([], digits)} MB`,
    clock(duration),
    // Someone about to delete the file must know.
    start !== null && `from ${clock(start)} of a file that holds other tracks too`,
  ];
  const best = place === 0 && make("span.best", {}, "Best");
  const line = make("p", {}, best, facts.filter(Boolean).join(" · "));
  return make("li", {}, line, make("p.quiet.small", {}, path));
}

function turnTo(start) {
  offset = start;
  return update();
}

const turn = (step) => turnTo(offset + step).then(() => $("duplicates-title").scrollIntoView());

$("find-duplicates").onclick = () => post("duplicates").then(() => turnTo(0));
$("stop-duplicates").onclick = () => call("DELETE", "duplicates").then(update);
$("earlier-duplicates").onclick = () => turn(-PAGE);
$("later-duplicates").onclick = () => turn(PAGE);
