// A list that shows its first few rows until asked, so that it buries nothing below it.

import { make } from "../../dom.js";

const FEW = 5;

/** Return a function that draws `items`, the first of `total`. With none, the part is hidden. */
export function shortList(list, row) {
  const more = make("button.more", { type: "button" });
  const rest = make("p.quiet");
  let [isWhole, shown] = [false, null];
  list.after(more, rest);

  return function draw(items, total) {
    const seen = isWhole ? items : items.slice(0, FEW);
    if (shown !== (shown = JSON.stringify(seen))) list.replaceChildren(...seen.map(row));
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
