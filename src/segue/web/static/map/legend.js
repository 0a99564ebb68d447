// What the colours stand for, and the one kind of track that is picked out. It sends "change".

import { $, capitalised, drawEach, make } from "../dom.js";

export const legend = Object.assign(new EventTarget(), {
  /** For the painter: each point's code, and each code's colour. */
  colours: null,
  /** Those that keep a radio to the kind that is picked out. */
  filters: undefined,
  counts: (index) => chosen < 0 || colouring.codes[index] === chosen,
  /** New points keep the choice, as long as any of them is of that kind. */
  take(next) {
    const name = colouring?.legend[chosen]?.name;
    const hasGenres = next.colourings.genre.legend.length > 1;
    if (!points && !hasGenres && $("colour-by").value === "genre") $("colour-by").value = "energy";
    points = next;
    show(name);
  },
  clear: () => points && choose(-1),
});

let [points, colouring, chosen] = [null, null, -1];

function colourOf(code) {
  if (code === colouring.legend.length - 1) return "--rest";
  return colouring.name === "genre" ? `--genre-${code}` : `--level-${code}`;
}

function show(chosenName) {
  colouring = points.colourings[$("colour-by").value];
  const used = [...new Set(colouring.codes)].sort((a, b) => a - b);
  const focused = $("legend").querySelector(":focus")?.textContent;
  const kinds = used.map((code) => [code, colouring.legend[code].name, colourOf(code)]);
  const buttons = drawEach($("legend"), kinds, ([code, name, colour]) => {
    const label = colouring.name === "genre" ? capitalised(name) : name;
    const button = make("button", { type: "button", value: code }, make("bdi", {}, label));
    button.style.setProperty("--dot", `var(${colour})`);
    button.onclick = () => choose(code === chosen ? -1 : code);
    return button;
  });
  buttons.find((button) => button.textContent === focused)?.focus();
  choose(used.find((code) => colouring.legend[code].name === chosenName) ?? -1);
}

function choose(code) {
  chosen = code;
  for (const button of $("legend").children) button.ariaPressed = Number(button.value) === code;
  const kinds = colouring.legend.map((_, each) => ({
    colour: colourOf(each),
    isFaint: code >= 0 && each !== code,
  }));
  legend.colours = { codes: colouring.codes, kinds };
  legend.filters = colouring.legend[code]?.filters;
  legend.dispatchEvent(new Event("change"));
}

$("colour-by").onchange = () => points && show();
