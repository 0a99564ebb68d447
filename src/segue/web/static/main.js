// Starting the page.

import "./clicks.js";
import { $ } from "./dom.js";
import { setIcon } from "./icons.js";
import { tell } from "./messages.js";
import "./player/keys.js";
import "./player/panel.js";
import { player } from "./player/player.js";
import { startRouting } from "./router.js";
import { poll, status } from "./status.js";
import { show as album } from "./views/album.js";
import { show as artist } from "./views/artist.js";
import "./views/details.js";
import { show as home } from "./views/home.js";
import { show as library } from "./views/library.js";
import { show as map } from "./views/map.js";
import { show as playlist } from "./views/playlist.js";
import { show as songs } from "./views/songs.js";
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

// The link's token is stored by now, and should not stay in the address.
const orders = new URLSearchParams(location.hash.slice(1));
history.replaceState(null, "", location.hash.includes("=") ? "/" : `/${location.hash}`);
startRouting({ home, songs, artist, album, map, playlist, stations, library });
// Words can be typed while the scripts are on their way.
if ($("search").value) $("search").dispatchEvent(new Event("input"));
if (orders.has("notice")) tell(orders.get("notice"));
const seeds = orders.get("play")?.split(",");
if (seeds) player.startRadio({ seeds: seeds.map((id) => ({ id: Number(id) })) });
else player.resume();
poll();
