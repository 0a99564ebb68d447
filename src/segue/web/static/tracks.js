// How a track looks in a list.

import { mediaUrl } from "./api.js";
import { clock, iconButton, make } from "./dom.js";
import { fillWhenSeen } from "./pictures.js";

export const coverUrl = (track, size) => mediaUrl(`tracks/${track.id}/cover?size=${size}`);

export const byline = (track) => [track.artist, track.album].filter(Boolean).join(" · ");

export const traits = ({ genre, tempo, energy }) =>
  [genre, tempo && `${Math.round(tempo)} bpm`, energy !== null && `energy ${energy.toFixed(2)}`]
    .filter(Boolean)
    .join(" · ");

export const fullName = (track) => [track.title, track.artist].filter(Boolean).join(" by ");

/** The address of an artist's page. `artistHref` and `albumHref` give null if a track has none. */
export const artistPage = (name) => `#artist/${encodeURIComponent(name)}`;

export const artistHref = (track) => (track.artists?.length ? artistPage(track.artists[0]) : null);

export const albumHref = (track) => (track.on_album ? `#album/with/${track.id}` : null);

/** A link to each artist of a track or an album, or else its artist as plain text. */
export function artistLinks({ artist, artists }) {
  if (!artists.length) return artist ? [make("bdi", {}, artist)] : [];
  const links = artists.map((name) => make("a", { href: artistPage(name), dir: "auto" }, name));
  return links.flatMap((link, i) => (i ? [", ", link] : [link]));
}

/** Open the sheet with a track's whole title, its links and what can be done with it. */
export const showDetails = (track) => dispatchEvent(new CustomEvent("details", { detail: track }));

function hash(text) {
  let value = 2166136261;
  for (const letter of text) value = Math.imul(value ^ letter.codePointAt(0), 16777619);
  return value >>> 0;
}

/** The cover, over a pattern that stands in for it and is the same for a whole album. */
export function cover(track, size = 96) {
  const tile = make("span.cover");
  fillWhenSeen(tile, coverUrl(track, size));
  const seed = hash(track.album ?? track.artist ?? track.title);
  tile.style.setProperty("--hue", seed % 360);
  tile.style.setProperty("--x", `${15 + ((seed >>> 9) % 70)}%`);
  tile.style.setProperty("--y", `${15 + ((seed >>> 17) % 70)}%`);
  return tile;
}

export const lines = (first, ...others) =>
  make(
    "span.lines",
    {},
    make("b", { dir: "auto" }, first),
    ...others.map((line) => (line?.length ? make("span", { dir: "auto" }, line) : line)),
  );

/** Each name is cut at its own end, which is on the left for Arabic or Hebrew. */
export const names = (...texts) =>
  make(
    "span.names",
    {},
    ...texts.filter(Boolean).flatMap((text, i) => [i && " · ", make("bdi", {}, text)]),
  );

/**
 * A row that calls `onclick`, if there is one, with `buttons` at its end.
 *
 * `lead` takes the place of the cover, and `by` of the artist and the album.
 */
export function trackRow(track, options = {}) {
  const { onclick, verb = "Play", note, buttons = [], details = true } = options;
  const { lead = cover(track), by = [track.artist, track.album] } = options;
  const content = [
    lead,
    lines(track.title, by.some(Boolean) && names(...by), note),
    make("span.time", {}, track.missing ? "missing" : clock(track.duration)),
  ];
  const said = [`${verb} ${fullName(track)}`, track.missing && "Its file is missing", note];
  const ariaLabel = said.filter(Boolean).join(". ");
  const main = onclick
    ? make("button.main", { type: "button", title: track.path, ariaLabel, onclick }, ...content)
    : make("div.main", { title: track.path }, ...content);
  const about = details && iconButton("more", `About ${track.title}`, () => showDetails(track));
  const row = make("li.track", {}, main, make("span.ban-mark"), ...buttons, about);
  row.classList.toggle("missing", Boolean(track.missing));
  row.dataset.track = track.id;
  return row;
}

/** Let the arrow keys go from a search field down its list of results, and back. */
export function linkArrows(field, list) {
  const onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const stops = [field, ...list.querySelectorAll("button.main")];
    if (!step || !stops.includes(event.target)) return;
    event.preventDefault();
    stops[stops.indexOf(event.target) + step]?.focus();
  };
  for (const element of [field, list]) element.addEventListener("keydown", onkeydown);
}
