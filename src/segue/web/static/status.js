// Following the library and its scans. `status` sends "change" when there is news.

import { get, post } from "./api.js";
import { $, count } from "./dom.js";
import { tell } from "./messages.js";

export const status = Object.assign(new EventTarget(), { tracks: null, missing: 0, scan: null });

let timer;
let asked = false;

export async function poll() {
  try {
    take(await get("status"));
    $("offline").hidden = true;
  } catch (error) {
    Object.assign($("offline"), { hidden: false, textContent: error.message });
  }
  clearTimeout(timer);
  timer = setTimeout(poll, status.scan?.running ? 700 : 5000);
}

export async function scan(options) {
  await post("scan", options);
  asked = true;
  await poll();
}

function take({ tracks, missing, scan }) {
  const before = { tracks: status.tracks, scan: status.scan };
  Object.assign(status, { tracks, missing, scan });
  showProgress(scan);
  const ended = before.scan?.ended !== scan.ended;
  if (ended && !scan.running && (before.scan || scan.error)) tellOutcome(scan);
  if (ended || before.tracks !== tracks || before.scan.running !== scan.running) {
    status.dispatchEvent(new Event("change"));
  }
}

function showProgress({ running, done, total }) {
  const bar = $("progress").querySelector("progress");
  $("progress").hidden = !running;
  $("progress-text").textContent = total
    ? `Listening: ${done.toLocaleString()} of ${count(total, "file")}`
    : "Looking for music";
  if (total) bar.value = done / total;
  else bar.removeAttribute("value");
}

function tellOutcome({ error, new: added, failed }) {
  const failures = failed ? ` ${count(failed, "file")} failed: see Library.` : "";
  if (error) tell(`The scan failed. ${error}`);
  else if (added === null) tell("The scan was stopped. A rescan carries on from there.");
  else if (added) tell(`Added ${count(added, "track")}.${failures}`);
  else if (asked || !status.tracks) tell(`Found no new music.${failures}`);
  asked = false;
}
