// What the pages of an artist and an album share: opening, failing, and following the library.

import { status } from "../status.js";

/** Return a view's `show`. `draw` is given what `load(argument)` gave, and a test of its being due. */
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
    problem.hidden = !(content.hidden = found instanceof Error);
    if (content.hidden) return void (problem.textContent = found.message);
    const drawn = draw(found, () => turn === latest, wasHidden);
    if (wasHidden) content.querySelector("h1").focus();
    return drawn;
  }

  status.addEventListener("change", () => view.hidden || status.scan.running || show(shown));
  return show;
}
