// What outlives a reload. Ids mean nothing in another library, so each has a memory of its own.

import { get } from "./api.js";

const { library } = await get("status");

export const recall = (name) => JSON.parse(localStorage.getItem(`${library} ${name}`));

export const remember = (name, value) =>
  localStorage.setItem(`${library} ${name}`, JSON.stringify(value));
