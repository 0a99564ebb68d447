// Connecting media servers, and syncing with them.

import { call, post } from "../../api.js";
import { announce } from "../../changes.js";
import { $, count, make } from "../../dom.js";
import { ask, converse } from "../../messages.js";
import { follow } from "./following.js";

const KINDS = { subsonic: "Subsonic", jellyfin: "Jellyfin" };

const update = follow("connections", (connections) => {
  $("connections").replaceChildren(...connections.map(row));
  return connections.some(({ sync }) => sync?.running);
});

function row(connection) {
  const { id, kind, url, user, playlists, sync } = connection;
  const about = [`${KINDS[kind]}, as ${user}`, playlists && "Playlists go up each day"];
  const button = (verb, onclick, disabled = false) =>
    make("button", { onclick, disabled, ariaLabel: `${verb} ${url}` }, verb);
  return make(
    "li",
    {},
    make(
      "div",
      {},
      make("b", {}, url),
      make("p.quiet", {}, [...about, syncState(connection)].filter(Boolean).join(" · ")),
      ...(sync?.lines ?? []).map((line) => make("p", {}, sentence(line.replace(`${url}: `, "")))),
      sync?.error && make("p.problem", { role: "alert" }, sync.error),
    ),
    make(
      "div.buttons",
      {},
      button("Sync", () => post(`connections/${id}/sync`).then(update), Boolean(sync?.running)),
      button("Remove", () => remove(connection)),
    ),
  );
}

const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}`;

function syncState({ synced, sync }) {
  if (sync?.running) return sync.done ? `Syncing: ${count(sync.done, "song")}` : "Syncing";
  const style = { dateStyle: "medium", timeStyle: "short" };
  return synced ? `Synced ${new Date(synced * 1000).toLocaleString([], style)}` : "Not synced yet";
}

const remove = ({ id, url }) =>
  ask(`Remove ${url}?`, "Remove", {
    note: "Segue forgets its login. The playlists on it stay, and so do the ratings from it.",
    act: () => call("DELETE", `connections/${id}`).then(() => announce("library")),
  });

async function logIn({ elements: { url, user, password, certificate, playlists } }) {
  await post("connections", {
    url: url.value,
    user: user.value,
    password: password.value,
    certificate: certificate.value.trim() || null,
    playlists: playlists.checked,
  });
  announce("library");
}

$("connect").onclick = async () => {
  await converse($("login"), logIn);
  $("login").querySelector("form").reset(); // The password stays nowhere in the page.
};
