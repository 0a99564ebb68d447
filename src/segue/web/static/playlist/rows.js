// The rows of the open list. Each acts on its own entry, wherever that has got to.

import { $, drawEach, iconButton } from "../dom.js";
import { player } from "../player/player.js";
import { trackRow } from "../tracks.js";
import { edit, open, settled } from "./open.js";

const AT_A_TIME = 200;
const NOTES = { added: "Added by you", moved: "Moved by you" };

const list = $("built-tracks");
let shown = { id: null, length: AT_A_TIME };
let dragged = null;

/** Play the list from an entry, or from its start if a change to the form has replaced that. */
export async function play(entry) {
  const now = await settled();
  if (!now) return;
  const index = now.rows.findIndex((row) => row.entry === entry);
  await player.playList({ playlist: now.id }, Math.max(0, index), now.rows[index]?.track);
}

export function showRows() {
  const { id, rows, kind, recipe } = open.list;
  if (id !== shown.id) [shown, $("reorder").ariaPressed] = [{ id, length: AT_A_TIME }, false];
  const focused = document.activeElement.closest("#built-tracks > li");
  const place = [...list.children].indexOf(focused);
  const button = [...(focused?.children ?? [])].indexOf(document.activeElement);
  const modes = { isEditable: kind !== "mix", marksEdits: Boolean(recipe) };
  const items = rows.slice(0, shown.length).map((row) => ({ ...row, ...modes }));
  const wanted = drawEach(list, items, element);
  $("more-rows").hidden = rows.length <= shown.length;
  if (focused) {
    const same = wanted.find((row) => row.dataset.entry === focused.dataset.entry);
    (same ?? wanted[place] ?? wanted.at(-1))?.children[button]?.focus();
  }
}

function element({ entry, track, edit: byHand, isEditable, marksEdits }) {
  const buttons = () => [
    iconButton("up", `Move ${track.title} up`, () => move(entry, place(entry) - 1)),
    iconButton("down", `Move ${track.title} down`, () => move(entry, place(entry) + 1)),
    iconButton("close", `Remove ${track.title}`, () => edit("DELETE", `/entries/${entry}`)),
  ];
  const row = trackRow(track, {
    onclick: () => play(entry),
    note: marksEdits && NOTES[byHand],
    buttons: isEditable ? buttons() : [],
  });
  row.dataset.entry = entry;
  for (const icon of row.querySelectorAll(".icon-up, .icon-down")) {
    icon.parentElement.classList.add("moves");
  }
  return Object.assign(row, {
    draggable: isEditable,
    ondragstart: () => (dragged = entry),
    ondragend: () => (dragged = null),
    ondragover: (event) => {
      if (dragged !== null) event.preventDefault();
    },
    ondrop: () => move(dragged, place(entry)),
  });
}

const place = (entry) => open.list.rows.findIndex((row) => row.entry === entry);

function move(entry, to) {
  const beside = open.list.rows[to]?.entry;
  if (!beside || beside === entry) return;
  return edit("PATCH", `/entries/${entry}`, { beside, after: to > place(entry) });
}

$("reorder").onclick = () => ($("reorder").ariaPressed = $("reorder").ariaPressed !== "true");
$("more-rows").onclick = () => {
  shown.length += AT_A_TIME;
  showRows();
};
