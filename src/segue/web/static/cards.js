// How a song, an album, an artist or a list looks as a card.

import { count, drawEach, iconButton, make } from "./dom.js";
import { setIcon } from "./icons.js";
import { artistPage, cover, fullName, lines, showDetails } from "./tracks.js";

const SIZE = 320;

/** A card leads to `href` or calls `onclick`. It may have a `button` on its picture. */
export function card(art, text, { href, onclick, ariaLabel, button }) {
  const main = href
    ? make("a.main", { href }, art, text)
    : make("button.main", { type: "button", onclick, ariaLabel }, art, text);
  return make("li.tile", {}, main, button);
}

export function trackCard(track, verb, onclick) {
  const art = cover(track, SIZE);
  art.append(setIcon(make("span.badge"), "play"));
  const tile = card(art, lines(track.title, track.artist), {
    onclick,
    ariaLabel: `${verb} ${fullName(track)}`,
    button: iconButton("more", `About ${track.title}`, () => showDetails(track)),
  });
  tile.append(make("span.ban-mark"));
  tile.dataset.track = track.id;
  return tile;
}

export const albumArt = (album, size = SIZE) =>
  cover({ id: album.cover, album: album.title }, size);

export function artistArt(artist, size = SIZE) {
  const art = cover({ id: artist.cover, artist: artist.name }, size);
  art.classList.add("portrait");
  return art;
}

export const albumCard = (album, line = album.artist) =>
  card(albumArt(album), lines(album.title, line), { href: `#album/${album.id}` });

export const artistCard = (artist) =>
  card(artistArt(artist), lines(artist.name, count(artist.length, "song")), {
    href: artistPage(artist.name),
  });

/** The covers of four of a list's albums, or of its first. */
export function mosaic(tracks) {
  if (!tracks.length) return setIcon(make("span.mosaic.emblem"), "list");
  const albums = [...new Map(tracks.map((each) => [each.album ?? each.id, each])).values()];
  const covers = albums.slice(0, albums.length < 4 ? 1 : 4);
  return make("span.mosaic", {}, ...covers.map((each) => cover(each, covers[1] ? SIZE / 2 : SIZE)));
}

/** Put an element for each item in a part's list, and hide the part if there is none. */
export function fill(part, items, element) {
  part.hidden = !items.length;
  drawEach(part.querySelector("ul"), items, element);
}
