// The Library section. Each of its parts follows something on the server, and draws itself.

import { call, post } from "../api.js";
import { announce, onChange } from "../changes.js";
import { $, make } from "../dom.js";
import { ask } from "../messages.js";
import { deck } from "../player/deck.js";
import { poll, status } from "../status.js";
import { trackRow } from "../tracks.js";
import "./history.js";
import "./library/duplicates.js";
import "./library/folders.js";
import { follow, refresh } from "./library/following.js";
import { shortList } from "./library/lists.js";
import "./library/model.js";
import "./library/phone.js";
import "./library/servers.js";
import { drawTroubles } from "./library/troubles.js";

export { refresh as show };

const COUNTS = { tracks: "Tracks", missing: "Missing", failed: "Failed", never: "Never play" };
const drawBans = shortList($("never-list"), banRow);

follow("library", (overview) => {
  const { counts, never } = overview;
  $("counts").replaceChildren(
    ...Object.entries(COUNTS).map(([name, label]) =>
      make("div.card", {}, make("dt", {}, label), make("dd", {}, counts[name].toLocaleString())),
    ),
  );
  drawTroubles(overview);
  drawBans(never, counts.never);
});

function banRow(track) {
  const onclick = () => call("DELETE", `never/${track.id}`).then(() => announce("bans"));
  const allow = make("button", { onclick, ariaLabel: `Allow ${track.title}` }, "Allow");
  return trackRow(track, { buttons: [allow], details: false });
}

onChange("bans", refresh);
onChange("library", poll);
onChange("library", refresh);
// A scan has news each second, and counting a large library takes a good part of one.
status.addEventListener("change", () => status.scan.running || refresh());
$("quit").onclick = () =>
  ask("Stop the music and quit Segue?", "Quit", {
    async act() {
      deck.pause();
      await post("quit");
      setTimeout(poll, 1000);
    },
  });
