// All saved playlists and drafts.

import { fill, mosaic } from "../cards.js";
import { $, clock, count, day, iconButton, make } from "../dom.js";
import { player } from "../player/player.js";
import { lines } from "../tracks.js";

export function showShelf(lists) {
  for (const kind of ["saved", "draft"]) {
    fill($(`${kind}-lists`), lists.filter((list) => list.kind === kind), row);
  }
}

function row({ id, kind, name, refreshed, edited, length, duration, first }) {
  const state = kind === "draft" && (edited ? "Edited" : day(refreshed));
  const facts = [count(length, "track"), clock(duration), state];
  const text = lines(name, facts.filter(Boolean).join(" · "));
  return make(
    "li.track",
    {},
    make("a.main", { href: `#playlist/${id}` }, mosaic(first), text),
    iconButton("play", `Play ${name}`, () => player.playList({ playlist: id })),
  );
}
