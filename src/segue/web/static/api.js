// Calls to the server. A refusal is thrown with the server's message and its status.

import { keys, signedOut } from "./signing-in.js";

const UNREACHABLE = ["127.0.0.1", "[::1]"].includes(location.hostname)
  ? "Segue is not running. Start it again with: segue play"
  : "Cannot reach Segue. Is it running and letting phones in, and is this device on its network?";

export async function request(method, path, body, keepalive = false) {
  const options = { method, keepalive, headers: { authorization: `Bearer ${keys.token}` } };
  if (body) {
    options.headers["content-type"] = "application/json";
    options.body = JSON.stringify(body);
  }
  const response = await fetch(`/api/${path}`, options).catch(() => {
    throw new Error(UNREACHABLE);
  });
  if (response.ok) return response;
  if (response.status === 401) return signedOut();
  const { detail = response.statusText } = await response.json().catch(() => ({}));
  throw Object.assign(new Error(detail), { status: response.status });
}

/** The address by which a picture or a sound is loaded. */
export const mediaUrl = (path) =>
  `/api/${path}${path.includes("?") ? "&" : "?"}key=${keys.media}`;

export async function call(method, path, body) {
  const response = await request(method, path, body);
  return response.status === 204 ? null : response.json();
}

export const get = (path, query) =>
  call("GET", query ? `${path}?${new URLSearchParams(query)}` : path);

export const post = (path, body = {}) => call("POST", path, body);

export async function download(name, method, path, body) {
  const href = URL.createObjectURL(await (await request(method, path, body)).blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Return a function that passes on a promise's value, unless a later one was given to it. */
export function latestOnly() {
  let latest;
  return async (promise, use) => {
    latest = promise;
    const value = await promise;
    if (promise === latest) use(value);
  };
}
