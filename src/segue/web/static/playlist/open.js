// The stored list that is open, and the builder's form, kept in step with the library.

import { call, get } from "../api.js";
import { announce, onChange } from "../changes.js";
import { $ } from "../dom.js";
import { tell } from "../messages.js";
import { onDoubt } from "../status.js";
import * as builder from "./builder.js";

/** `list` is as the API gives it, or null. The event "change" follows each new one. */
export const open = Object.assign(new EventTarget(), { list: null });

let turn = Promise.resolve();
let waiting = 0;
let isAnnouncing = false;
/** The form as it was when it last agreed with the list. */
let agreed;

const snapshot = () => JSON.stringify(builder.read());

/** One thing happens at a time, in the order that it was asked for. */
export async function inTurn(task) {
  const busy = (step) => ($("playlist-view").ariaBusy = (waiting += step) > 0);
  busy(1);
  const result = turn.then(task).finally(() => busy(-1));
  turn = result.catch(() => {});
  return result;
}

/** Show a list. What the user has changed in the form stays there, unless it is to `reset` it. */
export function setList(list, { reset = false } = {}) {
  open.list = list;
  if (list?.recipe && (reset || snapshot() === agreed)) {
    if (reset) builder.clearTyped();
    builder.write(list.recipe);
    builder.showProblem("");
    agreed = snapshot();
  }
  open.dispatchEvent(new Event("change"));
}

export function announceChange(id) {
  isAnnouncing = true;
  announce("playlist", id);
  isAnnouncing = false;
}

/** Change the list that is open. A function gives the `body` once earlier changes are done. */
export function change(method, path, body, options) {
  const { id } = open.list;
  return inTurn(async () => {
    const list = await send(id, method, path, typeof body === "function" ? body() : body);
    if (open.list?.id === id) setList(list, options);
  });
}

/** Like `change`, where no dialog shows a refusal. Resolve to whether it was done. */
export async function edit(...request) {
  try {
    await change(...request);
    return true;
  } catch (error) {
    tell(error.message);
    return false;
  }
}

/** Resolve to the list once it follows all that is in the form, or to null if it cannot. */
export function settled({ interrupt = true } = {}) {
  return inTurn(async () => {
    try {
      if (open.list?.recipe) await followForm(interrupt);
      return open.list;
    } catch (error) {
      builder.showProblem(error.message);
      if (interrupt) $("builder-problem").scrollIntoView({ block: "nearest" });
      return null;
    }
  });
}

async function followForm(interrupt) {
  await builder.settle({ interrupt });
  const asked = snapshot();
  builder.showProblem("");
  if (asked === agreed) return;
  const list = await send(open.list.id, "PUT", "/request", builder.read());
  agreed = asked;
  setList(list);
}

async function send(id, method, path, body) {
  try {
    const list = await call(method, `playlists/${id}${path}`, body);
    announceChange(id);
    return list;
  } catch (error) {
    if ([404, 409].includes(error.status)) reload();
    throw error;
  }
}

/** Catch up with what another tab, another device or the command line has done. */
export function reload() {
  return inTurn(async () => {
    const before = open.list;
    if (!before || $("playlist-view").hidden) return;
    const list = await get(`playlists/${before.id}`).catch(({ status }) => {
      if (status === 404) setList(null);
    });
    if (!list) return;
    // A notice comes with a change, and holds until the next.
    if (list.last_change?.id === before.last_change?.id && !before.has_conflicts) {
      list.notice ??= before.notice;
    }
    if (JSON.stringify(list) !== JSON.stringify(before)) setList(list);
  });
}

builder.form.addEventListener("change", () => open.list && settled({ interrupt: false }));
onChange("playlist", (id) => !isAnnouncing && (!id || id === open.list?.id) && reload());
onChange("bans", reload);
onDoubt(reload);
