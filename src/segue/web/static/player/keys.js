// The keyboard, and the media keys and lock screen of the system.

import { $, make } from "../dom.js";
import { recall, remember } from "../memory.js";
import { coverUrl } from "../tracks.js";
import { deck } from "./deck.js";
import { player } from "./player.js";

const SHORTCUTS = [
  [" ", "Space", "Play or pause", () => deck.toggle()],
  ["n", "N", "Skip", () => player.skip()],
  ["u", "U", "Undo", () => player.undo()],
  ["m", "M", "More like this", () => player.moreLike()],
  ["x", "X", "Never play", () => player.never()],
  ["arrowleft", "←", "Back 10 seconds", () => deck.seek(deck.position - 10)],
  ["arrowright", "→", "Forward 10 seconds", () => deck.seek(deck.position + 10)],
  ["-", "−", "Quieter", () => (deck.volume -= 0.05)],
  ["+", "+", "Louder", () => (deck.volume += 0.05)],
  ["/", "/", "Search", () => $("search").select()],
  ["?", "?", "This list", () => $("keys").showModal()],
];

/** Whether the element with the focus has its own use for a key. */
function takes(element, key) {
  if (element.matches("[type=range]")) return key.startsWith("arrow");
  if (element.matches("button, summary, [type=checkbox]") && key === " ") return true;
  return element.matches("input, select, dialog *");
}

addEventListener("keydown", (event) => {
  const key = event.key?.toLowerCase();
  const shortcut = SHORTCUTS.find(([name]) => name === key);
  const modified = event.ctrlKey || event.metaKey || event.altKey;
  if (!shortcut || modified || event.defaultPrevented || !$("keys-on").checked) return;
  if (takes(event.target, key)) return;
  event.preventDefault();
  if (!(event.repeat && /^[ a-z]$/.test(key))) shortcut[3]();
});

// After a click, Space should pause, and not press that button again.
addEventListener("click", ({ target, detail }) => detail && target.closest("button")?.blur());

$("key-list").append(
  ...SHORTCUTS.flatMap(([, shown, does]) => [
    make("dt", {}, make("kbd", {}, shown)),
    make("dd", {}, does),
  ]),
);
$("keys-on").checked = recall("shortcuts") ?? true;
$("keys-on").onchange = ({ target }) => remember("shortcuts", target.checked);
$("show-keys").onclick = () => $("keys").showModal();

const session = navigator.mediaSession;
if (session) {
  session.setActionHandler("play", () => deck.play());
  session.setActionHandler("pause", () => deck.pause());
  session.setActionHandler("nexttrack", () => player.skip());
  session.setActionHandler("previoustrack", () =>
    deck.position > 5 ? deck.seek(0) : player.undo(),
  );
  session.setActionHandler("seekto", ({ seekTime }) => deck.seek(seekTime));
  deck.addEventListener(
    "change",
    () => (session.playbackState = deck.playing ? "playing" : "paused"),
  );
  player.addEventListener("change", () => {
    const { track } = player;
    session.metadata = new MediaMetadata({
      title: track.title,
      artist: track.artist ?? "",
      album: track.album ?? "",
      artwork: [{ src: coverUrl(track, 640), type: "image/jpeg" }],
    });
  });
}
