// The player as it is seen.

import { $, capitalised, clock, setSlider } from "../dom.js";
import { setIcon } from "../icons.js";
import { ask } from "../messages.js";
import { byline, cover, fullName, trackRow } from "../tracks.js";
import { deck } from "./deck.js";
import { player } from "./player.js";

let shownTrack, shownOutlook, shownPlaying;
let dragging = false;

const because = (why) =>
  why && `${capitalised(why.words.join(", ") || why.facet)} like “${why.closest.title}”`;

function showTrack(track) {
  $("player").classList.remove("idle");
  $("art").replaceChildren(cover(track, 640));
  $("title").textContent = $("title").title = track.title;
  $("artist").textContent = byline(track);
  document.title = `${fullName(track)} · Segue`;
}

function showSource({ source, track, isRadio }) {
  const { name, why, trail = [] } = source.outlook ?? {};
  const seed = trail.find((step) => step.verdict === "seed")?.track ?? track;
  const pinned = trail.some((step) => step.verdict === "seed" && step.track.id === track.id);
  $("source-name").textContent = isRadio
    ? (name ?? `Radio from “${seed.title}”`)
    : `Playlist, ${Math.min(source.index + 1, source.tracks.length)} of ${source.tracks.length}`;
  $("keep").hidden = !isRadio || Boolean(name);
  $("keep").onclick = async () => {
    const chosen = await ask(
      "Name this station",
      "Keep",
      { text: (seed.artist ?? seed.title).slice(0, 100) },
    );
    if (chosen) player.keepAs(chosen);
  };
  $("why").textContent = because(why) ?? (pinned ? "The radio builds on this song" : "");
  $("more").ariaPressed = pinned;
  $("never").disabled = !source.track;
  $("skip").disabled = !source.track && !source.outlook?.upcoming.length;
  $("undo").ariaLabel = $("undo").title = isRadio ? "Undo" : "Previous";
}

function showUpcoming({ upcoming, shortage }) {
  const rows = upcoming.map(({ track, why }) =>
    trackRow(track, { note: because(why), onclick: () => player.jumpTo(track) }),
  );
  const hadFocus = $("coming").contains(document.activeElement);
  // A radio has one next track. The rest are those that it weighed against that one.
  const others = player.isRadio ? rows.splice(1) : [];
  $("next").replaceChildren(...rows);
  $("others").replaceChildren(...others);
  $("others-title").hidden = !others.length;
  $("shortage").textContent = shortage;
  if (hadFocus) $("toggle").focus();
}

player.addEventListener("change", () => {
  const { outlook } = player.source;
  if (player.track !== shownTrack) showTrack((shownTrack = player.track));
  showSource(player);
  const summary = JSON.stringify([outlook?.upcoming, outlook?.shortage, player.source.index]);
  if (outlook && summary !== shownOutlook) {
    shownOutlook = summary;
    showUpcoming(outlook);
  }
});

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
$("toggle").onclick = () => deck.toggle();
$("skip").onclick = () => player.skip();
$("undo").onclick = () => player.undo();
$("more").onclick = () => player.moreLike();
$("never").onclick = () => player.never();
