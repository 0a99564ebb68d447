// Making elements. Strings only ever become text nodes: the page's policy forbids parsing markup.

import { setIcon } from "./icons.js";

export const $ = (id) => document.getElementById(id);

/** Make an element from a name such as "li.track", its properties, and its children. */
export function make(name, properties = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = Object.assign(document.createElement(tag), properties);
  element.classList.add(...classes);
  element.append(...children.filter(Boolean));
  return element;
}

export function iconButton(icon, label, onclick) {
  const button = make("button.round", { type: "button", title: label, ariaLabel: label, onclick });
  return setIcon(button, icon);
}

/** Make `children` those of `list`. One that is in its place stays, and so keeps the focus. */
export function arrange(list, children) {
  const wanted = new Set(children);
  for (const child of [...list.children]) if (!wanted.has(child)) child.remove();
  let next = list.firstElementChild;
  for (const child of wanted) {
    if (child === next) next = child.nextElementSibling;
    else list.insertBefore(child, next);
  }
}

const keys = new WeakMap();

/**
 * Give `list` an `element` for each item, and return them. An item whose key it had before keeps
 * its element, so that drawing again costs no picture, focus or press that has begun.
 */
export function drawEach(list, items, element, keyOf = JSON.stringify) {
  const old = new Map([...list.children].map((child) => [keys.get(child), []]));
  for (const child of list.children) old.get(keys.get(child)).push(child);
  const children = items.map((item) => {
    const key = keyOf(item);
    const child = old.get(key)?.shift() ?? element(item);
    keys.set(child, key);
    return child;
  });
  arrange(list, children);
  return children;
}

export const day = (time) => new Date(time * 1000).toLocaleDateString([], { dateStyle: "medium" });

export function clock(seconds) {
  const whole = Math.floor(seconds);
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const padded = (number) => String(number).padStart(2, "0");
  return `${hours ? `${hours}:${padded(minutes)}` : minutes}:${padded(whole % 60)}`;
}

export const count = (number, noun) =>
  `${number.toLocaleString()} ${noun}${number === 1 ? "" : "s"}`;

export const capitalised = (text) => text.replace(/(?<=^|[\s-])\p{L}/gu, (l) => l.toUpperCase());

/** Set a slider's value, and colour its track up to there. */
export function setSlider(slider, value = slider.value) {
  slider.value = value;
  slider.style.setProperty("--share", (slider.value - slider.min) / (slider.max - slider.min) || 0);
}
