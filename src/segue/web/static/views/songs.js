// All songs, and searching for songs, artists and albums.

import { get, latestOnly } from "../api.js";
import { albumArt, artistArt, fill } from "../cards.js";
import { $, count, make } from "../dom.js";
import { PagedList } from "../paging.js";
import { status } from "../status.js";
import { artistPage, lines, linkArrows } from "../tracks.js";
import { songRow } from "./rows.js";

const MOST_NAMES = 6;
const [view, field] = [$("songs-view"), $("search")];
const results = new PagedList($("results"), $("more-results"), (track) => songRow(track));
const latest = latestOnly();
/** The words at which Enter was pressed, until their songs are there. */
let entered = null;

export function show() {
  const q = field.value.trim();
  const find = (path) => (q ? get(path, { q, limit: MOST_NAMES }) : []);
  // The songs come last, so that nothing pushes them from under the pointer.
  return latest(Promise.all([find("artists"), find("albums")]), ([artists, albums]) => {
    fill($("found-artists"), artists, (artist) =>
      pill(
        artistPage(artist.name),
        artistArt(artist, 96),
        artist.name,
        count(artist.length, "song"),
      ),
    );
    fill($("found-albums"), albums, (album) =>
      pill(`#album/${album.id}`, albumArt(album, 96), album.title, album.artist),
    );
    results.load("tracks", { q });
  });
}

const pill = (href, art, ...text) => make("li", {}, make("a", { href }, art, lines(...text)));

results.addEventListener("change", () => {
  const [{ q }, found] = [results.query, results.tracks.length];
  const matches = `${results.more ? "More than " : ""}${count(found, "song")} found`;
  const title = q ? (found ? matches : `Nothing matches “${q}”`) : "All songs";
  if ($("found-title").textContent !== title) $("found-title").textContent = title;
  $("no-songs").hidden = Boolean(found || q);
  if (entered !== q) return;
  entered = null;
  if (!found) return; // Keep the focus, or the letters of a second try would act as shortcuts.
  $("results").querySelector("button.main").click();
  field.blur();
});

status.addEventListener("change", () => {
  // A scan adds to the end, which a list that has more to show has not reached.
  if (!view.hidden && !(status.scan.running && results.more)) show();
});

function search(playFirst) {
  entered = playFirst ? field.value.trim() : null;
  view.scrollTop = 0;
  if (location.hash === "#songs") show();
  else location.hash = "songs";
}

field.oninput = () => search(false);
field.onkeydown = ({ key, isComposing }) => {
  if (key === "Enter" && !isComposing && field.value.trim()) search(true);
};
linkArrows(field, $("results"));
