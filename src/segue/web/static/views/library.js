// The library's counts, folders and troubles.

import { call, get, post } from "../api.js";
import { $, make } from "../dom.js";
import { ask } from "../messages.js";
import { deck } from "../player/deck.js";
import { poll, scan, status } from "../status.js";
import { lines, trackRow } from "../tracks.js";

const COUNTS = { tracks: "Tracks", missing: "Missing", failed: "Failed", never: "Never play" };
const forms = document.querySelectorAll(".add-folder");
let shown;

export async function show() {
  const { counts, folders, music_folder: usual, failed, missing, never } = await get("library");
  $("counts").replaceChildren(
    ...Object.entries(COUNTS).map(([name, label]) =>
      make("div.card", {}, make("dt", {}, label), make("dd", {}, counts[name].toLocaleString())),
    ),
  );
  $("rescan").disabled = !folders.length;
  for (const form of forms) if (!folders.length && usual) form.elements.path.value ||= usual;
  const summary = JSON.stringify([folders, failed, missing, never]);
  if (summary === shown) return;
  shown = summary;
  $("folders").replaceChildren(...folders.map((path) => make("li", {}, path)));
  const retry = make("button", { onclick: () => scan({ retry: true }) }, "Try these again");
  $("library-lists").replaceChildren(
    part("Failed files", "ul.paths", failed.map(failure), counts.failed, retry),
    part("Missing tracks", "ul.tracks", missing.map(lost), counts.missing),
    part("Never play", "ul.tracks", never.map(barred), counts.never),
  );
}

function part(title, kind, items, total, button) {
  const rest = total - items.length;
  return make(
    "div",
    { hidden: !total },
    make("div.heading", {}, make("h2", {}, title), button),
    make(kind, {}, ...items),
    rest > 0 && make("p.quiet", {}, `And ${rest.toLocaleString()} more.`),
  );
}

const failure = ({ path, reason }) =>
  make("li", {}, lines(path, `${reason[0].toUpperCase()}${reason.slice(1)}.`));

const lost = (track) => trackRow(track, { note: track.path });

function barred(track) {
  const onclick = () => call("DELETE", `never/${track.id}`).then(show);
  const allow = make("button", { onclick, ariaLabel: `Allow ${track.title}` }, "Allow");
  return trackRow(track, { buttons: [allow] });
}

for (const form of forms) {
  form.onsubmit = async (event) => {
    event.preventDefault();
    await scan({ paths: [form.elements.path.value] });
    form.reset();
  };
}
status.addEventListener("change", () => {
  $("rescan").hidden = status.scan.running;
  $("stop-scan").hidden = !status.scan.running;
  if (!$("library-view").hidden || !status.tracks) show();
});
$("rescan").onclick = () => scan({});
$("stop-scan").onclick = () => call("DELETE", "scan").then(poll);
$("quit").onclick = async () => {
  if (!(await ask("Stop the music and quit Segue?", "Quit"))) return;
  deck.pause();
  await post("quit");
  setTimeout(poll, 1000);
};
