// Starting the page, and showing the section that the address names.

import { $ } from "./dom.js";
import { setIcon } from "./icons.js";
import { tell } from "./messages.js";
import "./player/keys.js";
import "./player/panel.js";
import { player } from "./player/player.js";
import { poll, status } from "./status.js";
import { show as library } from "./views/library.js";
import { show as map } from "./views/map.js";
import { show as playlist } from "./views/playlist.js";
import "./views/songs.js";
import { show as stations } from "./views/stations.js";

const VIEWS = { songs: null, map, playlist, stations, library };
let view = "songs";

function route() {
  const name = location.hash.slice(1);
  // On a narrow screen the player opens over the section that was in view.
  document.body.classList.toggle("expanded", name === "playing");
  if (name !== "playing") view = Object.hasOwn(VIEWS, name) ? name : "songs";
  $("collapse").href = `#${view}`;
  for (const each of Object.keys(VIEWS)) $(`${each}-view`).hidden = each !== view;
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#${view}` ? "page" : null;
  }
  VIEWS[view]?.();
}

// Any request that fails and is not dealt with where it was made is told here.
addEventListener("unhandledrejection", (event) => tell(event.reason.message));
addEventListener("hashchange", route);
status.addEventListener("change", () => {
  if (!status.scan.running || !player.source?.outlook?.upcoming.length) player.refresh();
});

for (const element of document.querySelectorAll("[data-icon]")) {
  setIcon(element, element.dataset.icon);
  element.title ||= element.ariaLabel ?? "";
}

// The link's token is in a cookie by now, and should not stay in the address.
const orders = new URLSearchParams(location.hash.slice(1));
history.replaceState(null, "", location.hash.includes("=") ? "/" : `/${location.hash}`);
route();
if (orders.has("notice")) tell(orders.get("notice"));
const seeds = orders.get("play")?.split(",");
if (seeds) player.startRadio({ seeds: seeds.map((id) => ({ id: Number(id) })) });
else player.resume();
poll();
