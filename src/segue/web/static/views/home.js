// The first screen: what was playing, today's mixes and stations, or the welcome to a new library.

import { get } from "../api.js";
import { card, fill, mosaic, trackCard } from "../cards.js";
import { onChange } from "../changes.js";
import { $, capitalised, count, iconButton, make } from "../dom.js";
import { setIcon } from "../icons.js";
import { player } from "../player/player.js";
import { status } from "../status.js";
import { cover, lines } from "../tracks.js";
import { RADIO, startRadio } from "./rows.js";

const [MOST_RECENT, MOST_STATIONS, SUGGESTIONS] = [3, 6, 12];
const view = $("home-view");
let [timer, playing, suggested, suggestedFrom] = [0, null, [], 0];

export function show() {
  if (view.hidden || status.tracks === null) return;
  const { tracks, missing, scan } = status;
  $("welcome").hidden = tracks > 0;
  $("first-scan").hidden = !scan.running;
  $("first-step").hidden = scan.running || missing > 0;
  $("all-missing").hidden = scan.running || !missing;
  $("welcome").querySelector("form").hidden = scan.running;
  $("home-parts").hidden = !tracks;
  if (!tracks) return;
  return Promise.all([showRecent(), showMixes(), showStations(), keepSuggesting()]);
}

const pill = (art, text, ariaLabel, onclick) =>
  make("li", {}, make("button", { type: "button", ariaLabel, onclick }, art, text));

/** Return a function that draws a part anew. The part is busy until its first answer. */
function part(section, ask, draw) {
  let [asked, drawn] = [0, 0];
  return async () => {
    const turn = ++asked;
    const answer = await ask().finally(() => (section.ariaBusy = null));
    // It does not wait for the latest, since a scan may have it ask faster than answers come.
    if (turn < drawn) return;
    drawn = turn;
    draw(answer);
  };
}

// What the player goes on with is left out, so that must be known first.
const askSessions = () => player.settled.then(() => get("sessions"));
const showRecent = part($("recent"), askSessions, drawRecent);
const showMixes = part($("daily-mixes"), () => get("mixes"), drawMixes);
const showStations = part($("home-stations"), () => get("stations"), drawStations);

function drawRecent(sessions) {
  const others = sessions.filter(({ id, track }) => track && id !== player.session?.id);
  fill($("recent"), others.slice(0, MOST_RECENT), ({ id, name, track }) =>
    pill(cover(track), lines(name, track.title), `Carry on with ${name}, at ${track.title}`, () =>
      player.resume(id),
    ),
  );
}

function drawMixes({ mixes, making, scanning, error }) {
  const playable = mixes.filter(({ tracks }) => tracks.some((track) => !track.missing));
  fill($("mixes"), playable, mixCard);
  const note = playable.length ? "" : whyNoMixes(making, scanning, error);
  if ($("mixes-note").textContent !== note) $("mixes-note").textContent = note;
  $("mixes-note").hidden = !note;
  clearTimeout(timer);
  // Otherwise it only waits for midnight. The header tells if the server is gone.
  const wait = making ? 700 : scanning ? 5000 : 60_000;
  timer = setTimeout(() => view.hidden || showMixes().catch(() => {}), wait);
}

function whyNoMixes(making, scanning, error) {
  if (making) return "Making a mix for each kind of music that you have…";
  if (scanning) return "They come when Segue has listened to all your music.";
  return error ? `They could not be made. ${error}` : "There is too little music for a mix yet.";
}

function mixCard({ id, name, tracks }) {
  const [, kind, artists = count(tracks.length, "song")] = name.match(/^(.*?)(?:: (.*))?$/s);
  const title = kind.replace(/^./u, capitalised);
  const button = iconButton("play", `Play ${name}`, () => player.playList({ playlist: id }));
  button.classList.add("primary");
  return card(mosaic(tracks), lines(title, artists), { href: `#playlist/${id}`, button });
}

function drawStations(stations) {
  stations.sort((a, b) => b.last_played - a.last_played);
  $("all-stations").hidden = stations.length <= MOST_STATIONS;
  fill($("home-stations"), stations.slice(0, MOST_STATIONS), ({ id, name, accepted }) =>
    pill(
      setIcon(make("span.emblem"), "radio"),
      lines(name, `${accepted} liked`),
      `Play ${name}`,
      () => player.startRadio({ station: id }),
    ),
  );
}

/** Those that were drawn early in a scan are few, and all come from its first folder. */
function keepSuggesting() {
  if (status.tracks === suggestedFrom) return;
  if (status.tracks > suggestedFrom && suggested.length < SUGGESTIONS) return suggest(suggested);
  const isStale = status.tracks < suggestedFrom || status.tracks > 2 * suggestedFrom;
  if (isStale && !$("suggestions").matches(":hover, :focus-within")) return suggest([]);
}

async function suggest(kept) {
  const from = status.tracks;
  const drawn = [...kept, ...(await get("suggestions", { limit: SUGGESTIONS }))];
  suggested = [...new Map(drawn.map((each) => [each.id, each])).values()].slice(0, SUGGESTIONS);
  suggestedFrom = from;
  fill($("suggested"), suggested, (track) => trackCard(track, RADIO, () => startRadio(track)));
}

status.addEventListener("change", show);
onChange("playlist", show);
addEventListener("focus", () => show()?.catch(() => {}));
// These two follow even out of view, or they would move the rest just as one comes back.
onChange("stations", showStations);
player.addEventListener("change", () => {
  if (playing !== player.session?.id) showRecent();
  playing = player.session?.id;
});
$("reshuffle").onclick = () => suggest([]);
