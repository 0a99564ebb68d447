// Connecting media servers, and syncing with them.

import { call, post } from "../../api.js";
import { announce } from "../../changes.js";
import { $, count, drawEach, make } from "../../dom.js";
import { ask, converse } from "../../messages.js";
import { follow } from "./following.js";

const KINDS = { subsonic: "Subsonic", jellyfin: "Jellyfin" };

const update = follow("connections", (connections) => {
  // Rows are kept, since a sync changes their words between a press and its click.
  const rows = drawEach($("connections"), connections, newRow, ({ id, url }) => `${id} ${url}`);
  rows.forEach((row, i) => describe(row, connections[i]));
  return connections.some(({ sync }) => sync?.running);
});

function newRow(connection) {
  const button = (verb, onclick) =>
    make("button", { onclick, ariaLabel: `${verb} ${connection.url}` }, verb);
  const sync = button("Sync", () => post(`connections/${connection.id}/sync`).then(update));
  const buttons = make("div.buttons", {}, sync, button("Remove", () => remove(connection)));
  return make("li", {}, make("div"), buttons);
}

function describe(row, connection) {
  const { kind, url, user, playlists, sync } = connection;
  const about = [`${KINDS[kind]}, as ${user}`, playlists && "Playlists go up each day"];
  row.firstChild.replaceChildren(
    make("b", {}, url),
    make("p.quiet", {}, [...about, syncState(connection)].filter(Boolean).join(" · ")),
    ...(sync?.lines ?? []).map((line) => make("p", {}, sentence(line.replace(`${url}: `, "")))),
    sync?.error ? make("p.problem", { role: "alert" }, sync.error) : "",
  );
  row.querySelector("button").disabled = Boolean(sync?.running);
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
