// All that is known of one track, with the ways on from it. `showDetails` opens it from anywhere.

import { $, clock, make } from "../dom.js";
import { setIcon } from "../icons.js";
import { albumHref, artistLinks, artistPage, cover, traits } from "../tracks.js";
import { buildFrom, travelWith } from "./playlist.js";
import { startRadio } from "./rows.js";

const dialog = $("details");

const link = (href, text) => make(href ? "a" : "bdi", href ? { href, dir: "auto" } : {}, text);

const ACTIONS = [
  ["radio", "Start a radio", startRadio],
  ["list", "Make a playlist", buildFrom],
  ["path", "Make a path", travelWith],
  ["map", "Show on the map", (track) => (location.hash = `map/${track.id}`)],
];

function factsOf(track) {
  const { album, composer, year } = track;
  return {
    Artist: artistLinks(track),
    Album: [album && link(albumHref(track), album)],
    Composer: [composer && link(artistPage(composer), composer)],
    Year: [year && String(year)],
    Sound: [traits(track)],
    Length: [clock(track.duration)],
    [track.missing ? "Missing file" : "File"]: [make("span.path", {}, track.path)],
  };
}

addEventListener("details", ({ detail: track }) => {
  $("details-art").replaceChildren(cover(track, 160));
  $("details-title").textContent = track.title;
  $("details-facts").replaceChildren(
    ...Object.entries(factsOf(track))
      .filter(([, parts]) => parts.some(Boolean))
      .flatMap(([name, parts]) => [make("dt", {}, name), make("dd", {}, ...parts)]),
  );
  const button = ([icon, label, act]) =>
    setIcon(make("button", { type: "button", onclick: () => act(track) }, label), icon);
  $("details-actions").replaceChildren(...(track.missing ? [] : ACTIONS.map(button)));
  dialog.showModal();
});

// It closes before the action, which may move the focus. A click beside it lands on the dialog.
dialog.addEventListener(
  "click",
  ({ target, clientX: x, clientY: y, detail }) => {
    const { left, right, top, bottom } = dialog.getBoundingClientRect();
    const isBeside = detail === 1 && (x < left || x > right || y < top || y > bottom);
    if (isBeside || target.closest("a, button")) dialog.close();
  },
  true,
);
