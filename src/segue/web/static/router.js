// Showing the section that the address names, such as #map or #playlist/7.

import { $ } from "./dom.js";

/** `views` has each section's `show(argument)` by name. The first is for any other address. */
export function startRouting(views) {
  const names = Object.keys(views);
  let shown = null;

  function route() {
    // On a narrow screen the player opens over the section that was in view.
    const expanded = location.hash === "#playing";
    const wasExpanded = document.body.classList.contains("expanded");
    document.body.classList.toggle("expanded", expanded);
    if (shown !== null && (expanded || (wasExpanded && location.hash === shown))) return;
    const [, first, rest] = location.hash.match(/^#?([^/]*)\/?(.*)$/s);
    const view = names.includes(first) ? first : names[0];
    $("collapse").href = shown = view === first ? location.hash : `#${view}`;
    for (const name of names) $(`${name}-view`).hidden = name !== view;
    for (const link of document.querySelectorAll("nav a")) {
      link.ariaCurrent = link.hash === `#${view}` ? "page" : null;
    }
    views[view]?.(view === first && rest ? decoded(rest) : undefined);
  }

  addEventListener("hashchange", route);
  route();
}

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text; // It was typed, with a bare percent sign.
  }
}
