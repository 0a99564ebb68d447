// The Playlist section: all lists at #playlist, the builder at #playlist/new, one at #playlist/ID.

import { get, post } from "../api.js";
import { onChange } from "../changes.js";
import { $ } from "../dom.js";
import { recall, remember } from "../memory.js";
import { tell } from "../messages.js";
import { player } from "../player/player.js";
import * as builder from "../playlist/builder.js";
import { showList } from "../playlist/list.js";
import { announceChange, inTurn, open, setList, settled } from "../playlist/open.js";
import { showShelf } from "../playlist/shelf.js";
import { onDoubt } from "../status.js";

const BLANK = { request: {}, titles: {} };
const PAGES = {
  shelf: ["shelf"],
  new: ["all-playlists", "new-heading", "builder", "builder-actions"],
  list: ["all-playlists", "list-heading", "builder", "drop-change", "built"],
  gone: ["all-playlists", "list-gone"],
};

let page = null;
/** A list that was just made. Read again, it would lack its notice. */
let made = null;
/** The id of a path's first song, until the second is given. */
let departure = null;
/** Whether the form is that of a new playlist. It stays as it is until a list is opened. */
let isFormNew = false;

export function show(argument) {
  return inTurn(async () => {
    if (/^\d+$/.test(argument)) return openList(Number(argument));
    await adoptBrowsersList();
    const lists = await get("playlists");
    showShelf(lists);
    if (argument === "new" || !lists.length) await openBuilder();
    else turnTo("shelf");
    $("all-playlists").hidden ||= !lists.length;
  });
}

/** Make a draft that starts with a track, or one of other music like an album's tracks. */
export function buildFrom(tracks, name) {
  const seed = Array.isArray(tracks) ? tracks.map(({ id }) => id) : tracks.id;
  return create({ request: { seeds: [seed] }, name });
}

/** The first track that is given starts a path, and the second ends it. */
export async function travelWith(track) {
  const chip = builder.seeds.chipFor(track);
  const isSecond = departure !== null && departure !== track.id;
  departure = isSecond ? null : track.id;
  location.hash = "playlist/new";
  await inTurn(async () => {
    await openBuilder();
    if (!isSecond) builder.seeds.set([chip]);
    builder.last.set(isSecond ? [chip] : []);
    builder.last.clearTyped();
    builder.fit();
  });
  if (isSecond) return makeFromForm();
  builder.last.input.focus();
  tell("Now choose the song to travel to.");
}

/** Make a draft of just these tracks. With `sort` they are put in an order that flows. */
export const draftOf = (tracks, { name, sort, notice } = {}) =>
  create({ tracks, name, sort }, notice);

async function create(body, notice) {
  made = await post("playlists", body);
  made.notice = [notice, made.notice].filter(Boolean).join(" ");
  announceChange(made.id);
  if (location.hash === `#playlist/${made.id}`) show(made.id);
  else location.hash = `playlist/${made.id}`;
}

/** Segue 0.1.0 held a list in the browser. If it was edited, it is someone's work. */
async function adoptBrowsersList() {
  const { tracks, edited } = recall("draft") ?? {};
  if (!edited) return;
  const body = { tracks: tracks.map(({ id }) => id), name: "From this browser" };
  await post("playlists", { ...body, saved: true }).catch(() => post("playlists", body));
  remember("draft", null);
}

function turnTo(name) {
  if (name !== "list") open.list = null;
  if (name !== page) $("playlist-view").scrollTop = 0;
  page = $("playlist-view").dataset.page = name;
  for (const id of Object.values(PAGES).flat()) $(id).hidden = !PAGES[name].includes(id);
}

async function openList(id) {
  const isOpen = open.list?.id === id;
  if (!isOpen) turnTo("gone");
  $("list-gone").textContent = "";
  try {
    const reading = made?.id === id ? made : get(`playlists/${id}`);
    const [list] = await Promise.all([reading, builder.prepare()]);
    if (!isOpen) $("settings").open = false;
    [isFormNew, departure] = [false, null];
    setList(list, { reset: true });
  } catch (error) {
    turnTo("gone");
    $("list-gone").textContent = error.message;
  }
  made = null;
}

async function openBuilder() {
  await builder.prepare();
  if (!isFormNew) {
    isFormNew = true;
    builder.clearTyped();
    builder.write(BLANK);
    builder.showProblem("");
  }
  turnTo("new");
  $("settings").open = true;
}

/** Do something with the form of a new playlist, and show there why it cannot be done. */
function withForm(act) {
  return inTurn(async () => {
    try {
      builder.showProblem("");
      await builder.settle({ interrupt: true });
      await act(builder.read());
    } catch (error) {
      builder.showProblem(error.message);
      $("builder-problem").scrollIntoView({ block: "nearest" });
    }
  });
}

const makeFromForm = () => withForm((request) => made ?? create({ request }));

async function startRadio({ seeds, unlike, method, weights, filters, order, variety }) {
  if (order !== "flow" || variety) tell("A radio finds its own way: it has no shape or variety.");
  const tracks = (ids) => ids.map((id) => ({ id }));
  const complete = await post("filters/complete", filters);
  const options = { unlike: tracks(unlike), method, weights, filters: complete };
  await player.startRadio({ seeds: tracks(seeds), ...options });
}

open.addEventListener("change", () => {
  turnTo(open.list ? "list" : "gone");
  $("list-gone").textContent = "That playlist is no longer there.";
  $("builder").hidden = !open.list?.recipe;
  if (open.list) showList();
});

builder.form.onsubmit = (event) => {
  event.preventDefault();
  return open.list ? settled() : makeFromForm();
};
builder.form.addEventListener("change", () => {
  if (!builder.seeds.chips.some(({ value }) => value === departure)) departure = null;
});
$("radio-from-form").onclick = () => withForm(startRadio);
$("new-playlist").onclick = () => (location.hash = "playlist/new");
const showShelfAgain = () => page === "shelf" && location.hash === "#playlist" && show();
onChange("playlist", showShelfAgain);
onDoubt(showShelfAgain);
turnTo("shelf");
$("shelf").hidden = true;
