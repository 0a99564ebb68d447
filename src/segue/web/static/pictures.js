// Loading pictures a few at a time. A browser has six connections, and sound and search come first.

import { make } from "./dom.js";

const AT_ONCE = 2;
const urls = new WeakMap();
const waiting = new Set();
let loading = 0;

const watcher = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    if (isIntersecting) waiting.add(target);
    else waiting.delete(target);
  }
  loadMore();
});

/** Put a picture in an element once that is in view, if the server has one. */
export function fillWhenSeen(element, url) {
  urls.set(element, url);
  watcher.observe(element);
}

function loadMore() {
  for (const element of waiting) {
    if (loading >= AT_ONCE) return;
    waiting.delete(element);
    watcher.unobserve(element);
    loading++;
    const image = make("img", { alt: "", draggable: false, src: urls.get(element) });
    image.onload = image.onerror = ({ type }) => {
      if (type === "load") element.prepend(image);
      loading--;
      loadMore();
    };
  }
}
