// The keyboard.

import { $, make } from "../dom.js";
import { recall, remember } from "../memory.js";
import { deck } from "./deck.js";
import { player } from "./player.js";
import "./system.js";

const SHORTCUTS = [
  [" ", "Space", "Play or pause", () => player.toggle()],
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

const MAP_KEYS = [
  ["Arrows", "Move"],
  ["+ −", "Zoom"],
  ["Enter", "Start a radio from the song at the centre"],
  ["P", "Make a playlist of what is in view"],
  ["F", "Find a song"],
  ["Esc", "Let go of the song or the lasso"],
];

/** The control that started the music. Space on it should pause, and not start it again. */
let chosen = null;
player.addEventListener("choose", () => queueMicrotask(() => (chosen = document.activeElement)));
addEventListener("focusin", ({ target }) => target === chosen || (chosen = null));

/** Whether the element with the focus has its own use for a key. */
function takes(element, key) {
  if (element.matches("[type=range]")) return key.startsWith("arrow");
  if (element.matches("button, summary, [type=checkbox]") && key === " ") return element !== chosen;
  return element.matches("input, select, textarea, dialog *");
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

const entry = (key, does) => [make("dt", {}, make("kbd", {}, key)), make("dd", {}, does)];
$("key-list").append(...SHORTCUTS.flatMap(([, key, does]) => entry(key, does)));
$("map-key-list").append(...MAP_KEYS.flatMap(([key, does]) => entry(key, does)));
$("keys-on").checked = recall("shortcuts") ?? true;
$("keys-on").onchange = ({ target }) => remember("shortcuts", target.checked);
$("show-keys").onclick = () => $("keys").showModal();
