// Keeping the section's parts current while it is in view, whoever changes the library.

import { get } from "../../api.js";
import { $ } from "../../dom.js";
import { holdFocus } from "../../focus.js";

const parts = [];
const awaited = new Set();

/**
 * Call `draw` with the server's answer at `path` whenever that changes. `path` may be a function.
 * While `draw` returns true, a job is running, and the server is asked more often.
 */
export function follow(path, draw) {
  let latest, timer, shown, isBusy;

  async function update() {
    clearTimeout(timer);
    if ($("library-view").hidden || document.hidden) return;
    const asking = (latest = get(typeof path === "string" ? path : path()));
    const answer = await asking.catch(() => null); // The header says if the server is gone.
    if (asking !== latest) return;
    if (answer && JSON.stringify(answer) !== shown) {
      shown = JSON.stringify(answer);
      const focused = $("library-view").querySelector(":focus-visible");
      if (focused) holdFocus(focused);
      isBusy = draw(answer);
    }
    awaited.delete(update);
    if (!awaited.size) $("library-view").ariaBusy = null;
    timer = setTimeout(update, isBusy ? 500 : 5000);
  }

  parts.push(update);
  awaited.add(update);
  return update;
}

export const refresh = () => Promise.all(parts.map((update) => update()));

document.addEventListener("visibilitychange", refresh);
