// Following the library and its scans. `status` sends "change" when there is news.

import { get, post } from "./api.js";
import { $, count } from "./dom.js";
import { tell } from "./messages.js";

export const status = Object.assign(new EventTarget(), {
  tracks: null,
  missing: 0,
  scan: null,
  started: null,
});

let timer;
let latest;
let asked = false;

export async function poll() {
  const asking = (latest = get("status"));
  const [news, error] = await asking.then(
    (answer) => [answer, null],
    (failure) => [null, failure],
  );
  if (asking !== latest) return;
  Object.assign($("offline"), { hidden: !error, textContent: error?.message ?? "" });
  $("progress").hidden = !news?.scan.running;
  clearTimeout(timer);
  timer = setTimeout(poll, news?.scan.running || error ? 700 : 5000);
  if (news) take(news);
}

/** Call `look` when something that this browser was not told of may have changed the library. */
export function onDoubt(look) {
  // The header tells if the server is gone.
  const quietly = async () => document.hidden || Promise.resolve(look()).catch(() => {});
  status.addEventListener("change", () => status.scan.running || quietly());
  addEventListener("focus", quietly);
  document.addEventListener("visibilitychange", quietly);
}

export async function scan(options) {
  await post("scan", options);
  asked = true;
  await poll();
}

function take({ tracks, missing, scan, started }) {
  const before = { ...status };
  Object.assign(status, { tracks, missing, scan, started });
  showProgress(scan);
  // A server that has restarted counts its scans from nothing again.
  const isNewServer = started !== before.started;
  const hasEnded = scan.ended > (isNewServer ? 0 : before.scan.ended);
  if (hasEnded && !scan.running && (asked || before.scan || scan.error)) {
    if (asked || scan.error || scan.stopped || changes(scan).length || !tracks) tell(outcome(scan));
    asked = false;
  }
  const isDifferent = tracks !== before.tracks || missing !== before.missing;
  if (isNewServer || hasEnded || isDifferent || scan.running !== before.scan.running) {
    status.dispatchEvent(new Event("change"));
  }
}

function showProgress({ done, total }) {
  $("progress-text").textContent = total
    ? `Listening: ${done.toLocaleString()} of ${count(total, "file")}`
    : "Looking for music";
  setProgress($("progress").querySelector("progress"), { done, total });
}

export function setProgress(bar, { done, total }) {
  if (total) bar.value = done / total;
  else bar.removeAttribute("value");
}

function changes({ new: analysed, added, updated, vanished, returned }) {
  const are = (number) => `${count(number, "track")} ${number === 1 ? "is" : "are"}`;
  return [
    added && `Added ${count(added, "track")}.`,
    analysed > added && `Listened again to ${count(analysed - added, "track")}.`,
    updated && `Found ${count(updated, "track")} moved, copied or retagged.`,
    returned && `${are(returned)} back.`,
    vanished && `${are(vanished)} now missing.`,
  ].filter(Boolean);
}

/** Say what a scan that has ended did. */
export function outcome(scan) {
  if (scan.error) return `The scan failed. ${scan.error}`;
  if (scan.stopped) return "The scan was stopped. Rescan carries on from there.";
  const failures = scan.failed ? ` ${count(scan.failed, "file")} failed: see Library.` : "";
  return `${changes(scan).join(" ") || "Found no new music."}${failures}`;
}
