// Searching and browsing, and the welcome to an empty library.

import { get, latestOnly } from "../api.js";
import { $, count, iconButton, make } from "../dom.js";
import { setIcon } from "../icons.js";
import { player } from "../player/player.js";
import { status } from "../status.js";
import { cover, fullName, lines, linkArrows, trackRow } from "../tracks.js";
import { buildFrom, travelWith } from "./playlist.js";

const SUGGESTIONS = 6;
const latest = latestOnly();
const [field, results] = [$("search"), $("results")];

const startRadio = (track) => player.startRadio({ seeds: [track] });

const row = (track) =>
  trackRow(track, {
    verb: "Start a radio from",
    onclick: () => startRadio(track),
    buttons: [
      iconButton("list", `Make a playlist from ${track.title}`, () => buildFrom(track)),
      iconButton("path", `Make a path with ${track.title}`, () => travelWith(track)),
    ],
  });

function search(offset = 0) {
  const q = field.value.trim();
  return latest(get("tracks", { q, offset }), ({ tracks, more }) => {
    if (!offset) results.replaceChildren();
    results.append(...tracks.map(row));
    $("more-results").hidden = !more;
    const found = results.children.length;
    const matches = `${more ? "More than " : ""}${count(found, "song")} found`;
    $("found-title").textContent = q ? (found ? matches : `Nothing matches “${q}”`) : "All songs";
    showParts();
    markPlaying();
  });
}

async function suggest() {
  const cards = (await get("suggestions", { limit: SUGGESTIONS })).map((track) => {
    const ariaLabel = `Start a radio from ${fullName(track)}`;
    const art = cover(track, 320);
    art.append(setIcon(make("span.badge"), "play"));
    const card = make("button", { ariaLabel, onclick: () => startRadio(track) }, art);
    card.append(lines(track.title, track.artist));
    return make("li", {}, card);
  });
  $("suggestions").replaceChildren(...cards);
}

function showParts() {
  $("welcome").hidden = status.tracks !== 0;
  $("first-scan").hidden = !status.scan?.running;
  $("first-step").hidden = status.scan?.running || status.missing > 0;
  $("all-missing").hidden = status.scan?.running || !status.missing;
  $("welcome").querySelector("form").hidden = status.scan?.running;
  $("found").hidden = !status.tracks;
  $("suggested").hidden = !status.tracks || Boolean(field.value.trim());
}

function markPlaying() {
  for (const each of results.children) {
    each.classList.toggle("current", Number(each.dataset.track) === player.track?.id);
  }
}

status.addEventListener("change", () => {
  showParts();
  const few = $("suggestions").children.length < Math.min(SUGGESTIONS, status.tracks);
  // Those that were drawn early in a scan all come from its first folder.
  if (few || (status.scan.new && !$("suggestions").matches(":hover, :focus-within"))) suggest();
  // While tracks pour in, leave a list alone that is full, or that the user is in.
  const busy = results.matches(":focus-within") || $("songs-view").scrollTop > 0;
  if (!busy && !(status.scan.running && !$("more-results").hidden)) search();
});
player.addEventListener("change", markPlaying);

field.oninput = () => {
  location.hash = "songs";
  $("songs-view").scrollTop = 0;
  search();
};
field.onkeydown = async ({ key, isComposing }) => {
  if (key !== "Enter" || isComposing || !field.value.trim()) return;
  await search();
  const first = results.querySelector("button.main");
  if (!first) return; // Keep the focus, or the letters of a second try would act as shortcuts.
  first.click();
  field.blur();
};
linkArrows(field, results);
$("reshuffle").onclick = suggest;
$("more-results").onclick = () => search(results.children.length);
