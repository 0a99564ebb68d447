// Starting the page.

import "./clicks.js";
import { setIcon } from "./icons.js";
import { tell } from "./messages.js";
import "./player/keys.js";
import "./player/panel.js";
import { player } from "./player/player.js";
import { startRouting } from "./router.js";
import { poll, status } from "./status.js";
import { show as library } from "./views/library.js";
import { show as map } from "./views/map.js";
import { show as playlist } from "./views/playlist.js";
import "./views/songs.js";
import { show as stations } from "./views/stations.js";

// Any request that fails and is not dealt with where it was made is told here.
addEventListener("unhandledrejection", (event) => tell(event.reason.message));
status.addEventListener("change", () => {
  if (!status.scan.running || !player.session?.upcoming?.length) player.refresh();
});

for (const element of document.querySelectorAll("[data-icon]")) {
  setIcon(element, element.dataset.icon);
  element.title ||= element.ariaLabel ?? "";
}

// The link's token is in a cookie by now, and should not stay in the address.
const orders = new URLSearchParams(location.hash.slice(1));
history.replaceState(null, "", location.hash.includes("=") ? "/" : `/${location.hash}`);
startRouting({ songs: null, map, playlist, stations, library });
if (orders.has("notice")) tell(orders.get("notice"));
const seeds = orders.get("play")?.split(",");
if (seeds) player.startRadio({ seeds: seeds.map((id) => ({ id: Number(id) })) });
else player.resume();
poll();
