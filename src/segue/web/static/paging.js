// A long list of tracks, which grows as it is scrolled and follows the library without a jump.

import { get } from "./api.js";
import { drawEach } from "./dom.js";

const PAGE = 50;
const LARGEST_PAGE = 500;

export class PagedList extends EventTarget {
  tracks = [];
  more = false;
  /** The one that `tracks` answer. */
  query = null;
  #source = null;
  #length = PAGE;
  #latest = null;

  /** `button` asks for more, and does so by itself when it comes into view. */
  constructor(list, button, row) {
    super();
    Object.assign(this, { list, button, row });
    button.onclick = () => this.#extend();
    this.watcher = new IntersectionObserver(
      (entries) => entries.at(-1).isIntersecting && this.#extend(),
    );
  }

  /** List what the API gives for a path and a query. The same again keeps its length. */
  load(path, query) {
    const source = JSON.stringify([path, query]);
    if (source !== this.#source) [this.#source, this.#length] = [source, PAGE];
    return this.#fetch([]);
  }

  #extend() {
    if (this.#latest) return;
    this.#length = this.tracks.length + PAGE;
    return this.#fetch(this.tracks);
  }

  async #fetch(known) {
    const [turn, [path, query]] = [(this.#latest = {}), JSON.parse(this.#source)];
    let [tracks, more] = [known, true];
    try {
      while (more && tracks.length < this.#length) {
        const limit = Math.min(LARGEST_PAGE, this.#length - tracks.length);
        const page = await get(path, { ...query, offset: tracks.length, limit });
        if (turn !== this.#latest) return;
        [tracks, more] = [[...tracks, ...page.tracks], page.more];
      }
    } finally {
      if (turn === this.#latest) this.#latest = null;
    }
    Object.assign(this, { tracks, more, query });
    this.#draw();
  }

  #draw() {
    // A track comes twice if the library changed between two pages.
    const distinct = new Map(this.tracks.map((track) => [track.id, track]));
    drawEach(this.list, [...distinct.values()], this.row);
    this.button.hidden = !this.more;
    this.watcher.disconnect(); // So that it tells again if the button is still in view.
    this.watcher.observe(this.button);
    this.dispatchEvent(new Event("change"));
  }
}
