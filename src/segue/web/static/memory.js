// What outlives a reload. Ids mean nothing in another library, so each has a memory of its own.

import { get } from "./api.js";

const { library } = await get("status");

/** A tab goes by what it remembered itself, and a new tab by what any remembered last. */
export function recall(name) {
  const key = `${library} ${name}`;
  return JSON.parse(sessionStorage.getItem(key) ?? localStorage.getItem(key));
}

export function remember(name, value) {
  const [key, text] = [`${library} ${name}`, JSON.stringify(value)];
  for (const storage of [sessionStorage, localStorage]) storage.setItem(key, text);
}
