// The little that the browser keeps. Ids mean nothing in another library, so each has its own.

import { get } from "./api.js";

const { library } = await get("status");

const memory = (storage) => ({
  recall: (name) => JSON.parse(storage.getItem(`${library} ${name}`)),
  remember: (name, value) => storage.setItem(`${library} ${name}`, JSON.stringify(value)),
});

/** For all tabs, and other days. */
export const { recall, remember } = memory(localStorage);

/** For this tab, until it is closed. */
export const tab = memory(sessionStorage);
