// What the pages of an artist and an album share: opening, failing, and following the library.

import { status } from "../status.js";

/** Return a view's `show`. It calls `draw(await load(argument), isCurrent, isNew)`. */
export function page(view, load, draw) {
  const [problem, content] = view.children;
  let [shown, latest] = [null, null];

  async function show(argument = "") {
    const [turn, isNew] = [(latest = {}), argument !== shown];
    shown = argument;
    if (isNew) content.hidden = problem.hidden = true;
    const found = await load(argument).catch((error) => error);
    if (turn !== latest) return;
    const wasHidden = content.hidden;
    content.hidden = found instanceof Error;
    Object.assign(problem, { hidden: !content.hidden, textContent: found.message ?? "" });
    if (content.hidden) return;
    const drawn = draw(found, () => turn === latest, wasHidden);
    if (wasHidden) content.querySelector("h1").focus();
    return drawn;
  }

  status.addEventListener("change", () => view.hidden || status.scan.running || show(shown));
  return show;
}
