// Naming a point: in a tip while the pointer is over it, or in a row that stays.

import { get, latestOnly } from "../api.js";
import { $, iconButton } from "../dom.js";
import { byline, lines, trackRow, traits } from "../tracks.js";

const [latestTip, latestRow] = [latestOnly(), latestOnly()];

// The map may be a moment behind the library, and a track that is gone just has no name.
const named = (id) => id && get(`tracks/${id}`).catch(() => null);

/** Show a track's name beside a place on the screen. With no id, hide it. */
export const showTip = (id, place) =>
  latestTip(named(id), (track) => {
    const [tip, frame] = [$("map-tip"), $("map-frame")];
    tip.hidden = !track;
    if (!track) return;
    tip.replaceChildren(lines(track.title, byline(track), traits(track)));
    const [x, y] = place;
    const within = (value, most) => `${Math.max(8, Math.min(value, most - 8))}px`;
    const above = y - tip.offsetHeight - 16;
    tip.style.left = within(x - tip.offsetWidth / 2, frame.clientWidth - tip.offsetWidth);
    tip.style.top = within(above < 8 ? y + 16 : above, frame.clientHeight - tip.offsetHeight);
  });

/** Show a track's row at the map's edge: the top, if its point `isLow`. With no id, hide it. */
export const showRow = (id, isLow, play) =>
  latestRow(named(id), (track) => {
    $("map-held").hidden = !track;
    if (!track) return;
    const button = iconButton("play", `Start a radio from ${track.title}`, play);
    button.classList.add("primary");
    $("map-held").classList.toggle("above", isLow);
    $("map-held").replaceChildren(trackRow(track, { note: traits(track), buttons: [button] }));
  });
