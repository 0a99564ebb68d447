// The page of one list: its heading, and what can be done with it as a whole.

import { call, post } from "../api.js";
import { mosaic } from "../cards.js";
import { $, capitalised, clock, count } from "../dom.js";
import { ask, tell } from "../messages.js";
import { offerDownload } from "./download.js";
import { announceChange, change, edit, open, setList, settled } from "./open.js";
import { SongPicker } from "./picker.js";
import { play, showRows } from "./rows.js";

const KINDS = { saved: "Saved playlist", draft: "Draft", mix: "Daily mix" };

const addition = new SongPicker($("pick-addition"), "Add a song", { placeholder: "Find a song" });
const playable = ({ rows }) => rows.filter((row) => !row.left_out).map(({ track }) => track);
const placed = ({ rows }) => rows.filter((row) => row.edit).length;
let covered;

export function showList() {
  const { list } = open;
  const { kind, recipe, last_change: lastChange, files } = list;
  showHeading(list);
  const present = {
    "save-list": kind === "draft",
    "copy-list": kind === "mix",
    "rename-list": kind === "saved",
    "refresh-list": recipe,
    "undo-list": kind !== "mix",
    "delete-list": kind !== "mix",
    "list-notice": list.notice,
    "overwrite-files": list.has_conflicts,
    reorder: kind !== "mix" && list.rows.length > 1,
    "list-extras": kind !== "mix",
    "list-edits": recipe && placed(list) + list.removed,
    "list-daily": recipe && kind === "saved",
    "list-files": files.length,
  };
  for (const [id, isPresent] of Object.entries(present)) $(id).hidden = !isPresent;
  $("play-list").disabled = $("download-list").disabled = !playable(list).length && !recipe;
  $("undo-list").disabled = !lastChange;
  $("undo-list").title = $("undo-list").ariaLabel = `Undo ${lastChange?.label ?? ""}`.trim();
  $("list-notice").firstElementChild.textContent = list.notice;
  $("list-edits").firstElementChild.textContent = edits(list);
  $("daily").checked = list.daily;
  $("list-files").textContent = `Each change is also written to ${files.join(" and ")}.`;
  showRows();
}

function showHeading(list) {
  const tracks = playable(list);
  const seconds = tracks.reduce((sum, track) => sum + track.duration, 0);
  const leftOut = list.rows.length - tracks.length;
  const facts = [count(tracks.length, "track"), clock(seconds), leftOut && `${leftOut} left out`];
  const { kind, name } = list;
  const isDaily = kind === "saved" && list.daily && list.recipe;
  $("list-kind").textContent = KINDS[kind] + (isDaily ? " · New every day" : "");
  $("list-name").textContent = kind === "mix" ? name.replace(/^./u, capitalised) : name;
  $("list-facts").textContent = facts.filter(Boolean).join(" · ");
  const ids = String(tracks.map(({ id }) => id));
  if (ids !== covered) $("list-cover").replaceChildren(mosaic(tracks));
  covered = ids;
}

function edits(list) {
  const parts = [
    placed(list) && `${count(placed(list), "track")} placed`,
    list.removed && `${count(list.removed, "track")} removed`,
  ];
  return `Your edits stay when the list changes: ${parts.filter(Boolean).join(", ")}.`;
}

/** Whatever uses the list waits for the form, so that it never gets the list from before. */
function onSettled(id, act) {
  $(id).onclick = async () => {
    const list = await settled();
    if (list) await act(list);
  };
}

function rename(question, verb, { name }) {
  return ask(question, verb, { text: name, act: (typed) => change("PATCH", "", { name: typed }) });
}

async function refresh(options) {
  const before = open.list.last_change?.id;
  const isDone = await edit("POST", "/refresh", options);
  if (isDone && open.list?.last_change?.id === before) tell("No other tracks fit.");
}

$("play-list").onclick = () => play();
onSettled("download-list", offerDownload);
onSettled("save-list", (list) => rename("Name the playlist", "Save", list));
onSettled("rename-list", (list) => rename("Rename the playlist", "Rename", list));
onSettled("refresh-list", () => refresh({}));
onSettled("forget-edits", () => refresh({ forget_edits: true }));

$("overwrite-files").onclick = () =>
  ask("Write over the changes in the file?", "Write over", {
    note: "This also refreshes the playlist.",
    act: () => change("POST", "/refresh", { overwrite: true }),
  });

$("copy-list").onclick = () => {
  const tracks = open.list.rows.map(({ track }) => track.id);
  const act = async (name) => {
    const { id } = await post("playlists", { tracks, name, saved: true });
    announceChange(id);
    location.hash = `playlist/${id}`;
  };
  return ask("Name the copy", "Save", { text: open.list.name, act });
};

$("undo-list").onclick = async () => {
  let last;
  const body = () => {
    if (!(last = open.list?.last_change)) throw new Error("There is nothing more to undo.");
    return { change: last.id };
  };
  if (await edit("POST", "/undo", body, { reset: true })) tell(`Undid ${last.label}.`);
};

$("delete-list").onclick = () => {
  const { id, name, files } = open.list;
  const act = async () => {
    await call("DELETE", `playlists/${id}`);
    announceChange(id);
    location.replace("#playlist");
  };
  const note = files.length ? "Its files stay." : "";
  return ask(`Delete “${name}”?`, "Delete", { note, act });
};

$("drop-change").onclick = () => setList(open.list, { reset: true });
$("daily").onchange = ({ target }) => edit("PATCH", "", { daily: target.checked });

addition.root.onchange = async () => {
  const [chip] = addition.chips;
  addition.set([]);
  if (!chip) return;
  await edit("POST", "/entries", { tracks: [chip.value] });
  addition.root.scrollIntoView({ block: "nearest" });
};
