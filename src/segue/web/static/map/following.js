// Following the server's map while it is in view.

import { get, post, request } from "../api.js";
import { $, count } from "../dom.js";
import { Points } from "./points.js";

/** Return a function that looks for a new map now, and from then on. `take` is given each one. */
export function followMap(take) {
  let [points, version, timer, looking] = [null, null, 0, null];

  async function look() {
    const state = await get("map");
    if (state.version !== null && state.version !== version) {
      points = new Points(await (await request("GET", "map/points?legends=true")).arrayBuffer());
      take(points);
    }
    version = state.version;
    const text = hint(state, points);
    if ($("map-hint").textContent !== text) $("map-hint").textContent = text;
    $("redraw").disabled = state.drawing || !(points || state.error);
    $("map-frame").classList.toggle("empty", !points);
    $("map-frame").classList.toggle("drawing", state.drawing && !points);
    return state.drawing;
  }

  async function keepLooking() {
    if ($("map-view").hidden) return;
    // The header tells if the server is gone. When it is back, it counts its versions anew.
    looking ??= look().catch(() => (version = null));
    const isDrawing = await looking;
    looking = null;
    clearTimeout(timer);
    timer = setTimeout(keepLooking, isDrawing ? 700 : 3000);
  }

  $("redraw").onclick = () => post("map/redraw").then(keepLooking);
  return keepLooking;
}

function hint({ drawing, error }, points) {
  if (error) return `The map could not be drawn. ${error}`;
  if (!points) {
    return drawing
      ? "Drawing the map. For a large library that takes a minute or two."
      : "Add some music, and it will appear here.";
  }
  const tracks = count(points.length, "track");
  return `${tracks}, placed by sound. ${drawing ? "Updating…" : "Pick one to play."}`;
}
