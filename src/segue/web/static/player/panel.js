// The player as it is seen.

import { call } from "../api.js";
import { announce } from "../changes.js";
import { $, capitalised, clock, drawEach, make, setSlider } from "../dom.js";
import { setIcon } from "../icons.js";
import { ask } from "../messages.js";
import { albumHref, artistHref, artistPage, cover, fullName, trackRow } from "../tracks.js";
import { deck } from "./deck.js";
import "./marks.js";
import { player } from "./player.js";
import "./progress.js";
import { undoing } from "./steps.js";

let shownTrack = null;
let shownPlaying;
let dragging = false;

const because = (why) =>
  why && `${capitalised(why.words.join(", ") || why.facet)} like “${why.closest.title}”`;

const link = (text, href) => (href ? make("a", { href }, text) : (text ?? ""));

const credits = (track) =>
  track.artists.length > 1
    ? track.artists.flatMap((name) => [", ", link(name, artistPage(name))]).slice(1)
    : [link(track.artist, artistHref(track))];

function showTrack(track) {
  $("player").classList.toggle("idle", !track);
  document.title = track ? `${fullName(track)} · Segue` : "Segue";
  if (!track) return;
  $("art").replaceChildren(cover(track, 640));
  $("title").textContent = track.title;
  $("artist").replaceChildren(...credits(track));
  $("from-album").replaceChildren(link(track.album, albumHref(track)));
}

function showSession(session) {
  const { kind, source = "Radio", playlist, position, length, why, is_seed: isSeed } = session;
  $("source-name").textContent = $("source-name").title = source;
  if (playlist) $("source-name").href = `#playlist/${playlist}`;
  else $("source-name").removeAttribute("href");
  $("source-place").textContent = length ? `${Math.min(position + 1, length)} of ${length}` : "";
  $("keep").hidden = kind !== "radio" || Boolean(session.name);
  $("why").textContent = because(why) ?? (isSeed ? "The radio builds on this song" : "");
  $("more").ariaPressed = Boolean(isSeed);
  $("skip").disabled = !session.track && !session.upcoming.length;
  $("undo").title = session.undo ? undoing("Take back", session.undo) : "Undo";
}

const upcomingRow = ({ track, why }) =>
  trackRow(track, { note: because(why), onclick: () => player.jumpTo(track) });

function showUpcoming({ kind, track: on, upcoming, shortage }) {
  const hasFocus = () => $("coming").contains(document.activeElement);
  const hadFocus = hasFocus();
  // A radio has one next track. The rest are those that it weighed against that one.
  const next = kind === "radio" ? upcoming.slice(0, 1) : upcoming;
  const others = upcoming.slice(next.length);
  drawEach($("next"), next, upcomingRow);
  drawEach($("others"), others, upcomingRow);
  $("others-title").hidden = !others.length;
  $("coming").hidden = !on && !next.length;
  $("shortage").textContent = shortage;
  if (hadFocus && !hasFocus()) $("toggle").focus();
}

player.addEventListener("change", () => {
  const { track, session, reason } = player;
  if (track !== shownTrack) showTrack((shownTrack = track));
  if ($("stopped").textContent !== (reason ?? "")) $("stopped").textContent = reason;
  $("stopped").hidden = !reason;
  if (!session) return;
  showSession(session);
  showUpcoming(session);
});

async function keep() {
  const { id, trail } = player.session;
  const seed = trail.find((play) => play.verdict === "seed")?.track ?? player.track;
  const text = (seed.artist ?? seed.title).slice(0, 100);
  const act = (name) => call("PUT", `radios/${id}/station`, { name });
  if (!(await ask("Name this station", "Keep", { text, act }))) return;
  $("toggle").focus(); // The button that was pressed is about to go.
  announce("stations");
}

function showTime(position) {
  $("seek").max = deck.duration;
  setSlider($("seek"), position);
  $("seek").ariaValueText = `${clock(position)} of ${clock(deck.duration)}`;
  $("elapsed").textContent = clock(position);
  $("length").textContent = clock(deck.duration);
}

deck.addEventListener("change", () => {
  if (!dragging) showTime(deck.position);
  setSlider($("volume"), deck.volume);
  if (deck.playing !== shownPlaying) {
    shownPlaying = deck.playing;
    setIcon($("toggle"), deck.playing ? "pause" : "play");
    $("toggle").ariaLabel = $("toggle").title = deck.playing ? "Pause" : "Play";
  }
});

$("seek").oninput = ({ target }) => {
  dragging = true;
  showTime(target.valueAsNumber);
};
$("seek").onchange = ({ target }) => {
  dragging = false;
  deck.seek(target.valueAsNumber);
};
for (const name of ["blur", "pointerup", "pointercancel"]) {
  $("seek").addEventListener(name, () => setTimeout(() => (dragging = false)));
}
$("volume").oninput = ({ target }) => (deck.volume = target.valueAsNumber);
$("to-player").onclick = () => $("toggle").focus();
$("toggle").onclick = () => player.toggle();
$("keep").onclick = keep;
$("skip").onclick = () => player.skip();
$("undo").onclick = () => player.undo();
$("more").onclick = () => player.moreLike();
$("never").onclick = () => player.never();
