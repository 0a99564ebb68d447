// An artist's page: #artist/NAME.

import { get } from "../api.js";
import { albumCard, artistArt, artistCard, fill } from "../cards.js";
import { $, count } from "../dom.js";
import { PagedList } from "../paging.js";
import { player } from "../player/player.js";
import { page } from "./pages.js";
import { buildFrom } from "./playlist.js";
import { songRow } from "./rows.js";

const songs = new PagedList($("artist-tracks"), $("more-of-artist"), (track) => songRow(track));

export const show = page($("artist-view"), (name) => get("artist", { name }), draw);

async function draw(artist, isCurrent, isNew) {
  const { name, albums, length, sample } = artist;
  const seeds = sample.filter((track) => !track.missing);
  $("artist-art").replaceChildren(artistArt(artist));
  $("artist-name").textContent = name;
  const facts = [albums.length && count(albums.length, "album"), count(length, "song")];
  $("artist-facts").textContent = facts.filter(Boolean).join(" · ");
  $("artist-radio").disabled = $("artist-playlist").disabled = !seeds.length;
  $("artist-radio").onclick = () => player.startRadio({ seeds });
  $("artist-playlist").onclick = () => buildFrom(seeds, `Like ${name}`);
  const owned = albums.map((album) => [album, !album.artists.includes(name) && album.artist]);
  fill($("artist-albums"), owned, ([album, owner]) =>
    albumCard(album, [album.year, owner].filter(Boolean).join(" · ")),
  );
  // The songs lie lowest, so they wait for what would push them from under the pointer.
  if (isNew) $("similar-artists").hidden = $("artist-tracks").parentNode.hidden = true;
  const similar = get("artist/similar", { name }).catch(() => []);
  const [others] = await Promise.all([similar, songs.load("artist/tracks", { name })]);
  if (!isCurrent()) return;
  fill($("similar-artists"), others, artistCard);
  $("artist-tracks").parentNode.hidden = false;
}
