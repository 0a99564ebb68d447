// The playlist that is being edited.

import { download } from "../api.js";
import { $, clock, count, iconButton } from "../dom.js";
import { recall, remember } from "../memory.js";
import { player } from "../player/player.js";
import { trackRow } from "../tracks.js";

export const draft = recall("draft") ?? { tracks: [], notice: null, edited: false };

const list = $("built-tracks");
let dragged = null;

export function setDraft({ tracks, notice, edited = false }) {
  remember("draft", Object.assign(draft, { tracks, notice, edited }));
  render();
}

/** Move a track, or with no `to`, remove it. The focus stays on the same kind of button. */
function move(from, to, button = 0) {
  const { tracks } = draft;
  if (to < 0 || to >= tracks.length) return;
  const [track] = tracks.splice(from, 1);
  if (to !== undefined) tracks.splice(to, 0, track);
  setDraft({ tracks, notice: null, edited: true });
  (list.children[to ?? from] ?? list.lastChild)?.children[button].focus();
}

function row(track, index) {
  const item = trackRow(track, {
    onclick: () => player.playList(draft.tracks, index),
    buttons: [
      iconButton("up", `Move ${track.title} up`, () => move(index, index - 1, 1)),
      iconButton("down", `Move ${track.title} down`, () => move(index, index + 1, 2)),
      iconButton("close", `Remove ${track.title}`, () => move(index, undefined, 3)),
    ],
  });
  return Object.assign(item, {
    draggable: true,
    ondragstart: () => (dragged = index),
    ondragend: () => (dragged = null),
    ondragover: (event) => {
      if (dragged !== null) event.preventDefault();
    },
    ondrop: () => move(dragged, index),
  });
}

function render() {
  const { tracks, notice } = draft;
  const seconds = tracks.reduce((sum, track) => sum + track.duration, 0);
  $("built").hidden = !tracks.length && !notice;
  $("built-title").textContent = `${count(tracks.length, "track")} · ${clock(seconds)}`;
  $("built-notice").textContent = notice;
  $("play-list").disabled = $("download").disabled = !tracks.length;
  list.replaceChildren(...tracks.map(row));
}

$("play-list").onclick = () => player.playList(draft.tracks);
$("download").onclick = () => {
  const [format, forPlayer] = $("format").value.split(" ");
  return download(`${draft.tracks[0].title}.${format}`, "POST", "playlists/export", {
    tracks: draft.tracks.map((track) => track.id),
    format,
    player: forPlayer,
    relative_to: $("relative-to").value.trim() || null,
    prefix: $("prefix").value.trim() || null,
  });
};
render();
