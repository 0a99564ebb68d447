// An album's page: #album/ID, or #album/with/TRACK for the one that holds a track.

import { get } from "../api.js";
import { albumArt, albumCard, fill } from "../cards.js";
import { $, clock, count, make } from "../dom.js";
import { player } from "../player/player.js";
import { artistLinks, trackRow } from "../tracks.js";
import { page } from "./pages.js";
import { buildFrom } from "./playlist.js";

const MOST_SEEDS = 24;
let drawn;

export const show = page($("album-view"), load, draw);

async function load(argument) {
  const [, byTrack, id] = argument.match(/^(with\/)?([1-9]\d{0,14})$/) ?? [];
  if (!id) throw new Error("There is no such album.");
  return get(byTrack ? `tracks/${id}/album` : `albums/${id}`);
}

async function draw(album, isCurrent, isNew) {
  if (isNew) $("similar-albums").hidden = true;
  if (drawn !== JSON.stringify(album)) drawAlbum(album);
  drawn = JSON.stringify(album);
  const similar = await get(`albums/${album.id}/similar`).catch(() => []);
  if (isCurrent()) fill($("similar-albums"), similar, albumCard);
}

function drawAlbum(album) {
  const { title, tracks, year } = album;
  const play = (...from) => player.playList({ tracks, name: title }, ...from);
  const present = tracks.filter((track) => !track.missing);
  const seeds = present.filter((_, i) => i % Math.ceil(present.length / MOST_SEEDS) === 0);
  const seconds = present.reduce((sum, track) => sum + track.duration, 0);
  const missing = tracks.length - present.length;
  const facts = [year, count(tracks.length, "song"), missing && `${missing} missing`];
  $("album-art").replaceChildren(albumArt(album));
  $("album-title").textContent = title;
  $("album-artists").replaceChildren(...artistLinks(album));
  $("album-facts").textContent = [...facts, seconds && clock(seconds)].filter(Boolean).join(" · ");
  $("album-play").onclick = () => play();
  $("album-radio").onclick = () => player.startRadio({ seeds });
  $("album-playlist").onclick = () => buildFrom(seeds, `Like ${title}`);
  for (const button of $("album-play").parentNode.children) button.disabled = !present.length;

  const discs = new Map();
  tracks.forEach((track, index) => {
    const disc = track.disc_number || 1;
    if (!discs.has(disc)) discs.set(disc, make("ul.tracks"));
    const row = trackRow(track, {
      onclick: () => play(index, track),
      lead: make("span.number", {}, track.track_number && String(track.track_number)),
      by: [track.artist !== album.artist && track.artist],
    });
    discs.get(disc).append(row);
  });
  const headed = ([disc, list]) => (discs.size > 1 ? [make("h3", {}, `Disc ${disc}`), list] : list);
  $("album-tracks").replaceChildren(...[...discs].flatMap(headed));
}
