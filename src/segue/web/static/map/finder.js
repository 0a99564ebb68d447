// The field that finds a song on the map.

import { get, latestOnly } from "../api.js";
import { $, drawEach, make } from "../dom.js";
import { linkArrows, trackRow } from "../tracks.js";

const MOST_FOUND = 8;

export function followFinder(found) {
  const [finder, field, list] = [$("finder"), $("find"), $("finds")];
  const latest = latestOnly();

  const close = () => latest(null, () => list.replaceChildren());

  function choose(track) {
    field.value = "";
    close();
    found(track);
  }

  function search(use) {
    const q = field.value.trim();
    return q ? latest(get("tracks", { q, limit: MOST_FOUND }), use) : close();
  }

  function offer({ tracks }) {
    drawEach(list, tracks, (track) =>
      trackRow(track, { verb: "Find", onclick: () => choose(track), details: false }),
    );
    if (!tracks.length) list.append(make("li.quiet", {}, "No song matches."));
  }

  field.oninput = field.onfocus = () => search(offer);
  finder.onkeydown = ({ key, target, isComposing }) => {
    if (key === "Escape") $("map").focus();
    if (key !== "Enter" || target !== field || isComposing) return;
    search((page) => (page.tracks.length ? choose(page.tracks[0]) : offer(page)));
  };
  for (const type of ["focusin", "pointerdown"]) {
    addEventListener(type, ({ target }) => finder.contains(target) || close());
  }
  linkArrows(field, list);
}
