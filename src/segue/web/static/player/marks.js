// Marking every element that has `data-track`: the track that is on, and those that are banned.

import { get } from "../api.js";
import { onChange } from "../changes.js";
import { onDoubt } from "../status.js";
import { player } from "./player.js";

let banned = new Set();
let asked = 0;

function mark(element) {
  const id = Number(element.dataset.track);
  const isOn = id === player.session?.track?.id;
  element.classList.toggle("current", isOn);
  element.classList.toggle("banned", banned.has(id));
  element.ariaCurrent = isOn ? "true" : null;
}

function markWithin(root) {
  if (root.dataset?.track) mark(root);
  root.querySelectorAll?.("[data-track]").forEach(mark);
}

async function readBans() {
  const turn = ++asked;
  const ids = await get("never").catch(() => banned);
  if (turn !== asked) return;
  banned = new Set(ids);
  markWithin(document);
}

new MutationObserver((records) => {
  for (const { type, target, addedNodes } of records) {
    if (type === "attributes") mark(target);
    else addedNodes.forEach(markWithin);
  }
}).observe(document.body, { childList: true, subtree: true, attributeFilter: ["data-track"] });

player.addEventListener("change", () => markWithin(document));
onChange("bans", readBans);
onDoubt(readBans);
readBans();
