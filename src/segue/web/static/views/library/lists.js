// A list that shows its first few rows until asked, so that it buries nothing below it.

import { drawEach, make } from "../../dom.js";

const FEW = 5;

/** Return a function that draws `items`, the first of `total`. With none, the part is hidden. */
export function shortList(list, row) {
  const more = make("button.more", { type: "button" });
  const rest = make("p.quiet");
  let isWhole = false;
  list.after(more, rest);

  return function draw(items, total) {
    drawEach(list, isWhole ? items : items.slice(0, FEW), row);
    list.closest(".part").hidden = !total;
    more.hidden = items.length <= FEW;
    more.textContent = isWhole ? "Show fewer" : "Show more";
    more.onclick = () => {
      isWhole = !isWhole;
      draw(items, total);
    };
    rest.hidden = !isWhole || total === items.length;
    rest.textContent = `And ${(total - items.length).toLocaleString()} more.`;
  };
}
