// The media keys and the lock screen of the system.

import { coverUrl } from "../tracks.js";
import { deck } from "./deck.js";
import { player } from "./player.js";

const JUMP = 10;
const RESTART_AFTER = 5;

const ACTIONS = {
  play: () => player.play(),
  pause: () => deck.pause(),
  stop: () => deck.pause(),
  nexttrack: () => player.skip(),
  previoustrack: () => (deck.position > RESTART_AFTER ? deck.seek(0) : player.undo()),
  seekto: ({ seekTime }) => deck.seek(seekTime),
  seekbackward: ({ seekOffset }) => deck.seek(deck.position - (seekOffset ?? JUMP)),
  seekforward: ({ seekOffset }) => deck.seek(deck.position + (seekOffset ?? JUMP)),
};

const session = navigator.mediaSession;
let shown = null;

function showTrack() {
  const { track } = player;
  if (track === shown) return;
  shown = track;
  session.metadata =
    track &&
    new MediaMetadata({
      title: track.title,
      artist: track.artist ?? "",
      album: track.album ?? "",
      artwork: [{ src: coverUrl(track, 640), type: "image/jpeg" }],
    });
}

if (session) {
  for (const [name, act] of Object.entries(ACTIONS)) session.setActionHandler(name, act);
  deck.addEventListener(
    "change",
    () => (session.playbackState = deck.playing ? "playing" : "paused"),
  );
  player.addEventListener("change", showTrack);
}
