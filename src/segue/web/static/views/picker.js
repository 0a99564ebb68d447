// A field that finds tracks, and holds those that were chosen.

import { get, latestOnly } from "../api.js";
import { iconButton, make } from "../dom.js";
import { fullName, linkArrows, trackRow } from "../tracks.js";

export class Picker {
  tracks = [];

  constructor(root, label, { single = false, onchange }) {
    Object.assign(this, { single, onchange });
    const id = `${root.id}-field`;
    this.field = make("input", { id, autocomplete: "off", placeholder: "Find a song" });
    this.chips = make("span.chips");
    this.list = make("ul.tracks.popup");
    root.classList.add("picker");
    root.append(
      make("label", { htmlFor: id }, label),
      make("div.box", {}, this.chips, this.field),
      this.list,
    );
    const latest = latestOnly();
    this.field.oninput = () => {
      const q = this.field.value.trim();
      latest(q ? get("tracks", { q, limit: 6 }) : { tracks: [] }, ({ tracks }) =>
        this.#offer(tracks),
      );
    };
    this.field.onkeydown = (event) => {
      if (event.key === "Escape") this.#offer([]);
      if (event.key === "Enter" && this.field.value) {
        event.preventDefault();
        this.list.querySelector("button")?.click();
      }
    };
    // Safari gives a button no focus, so the list would close before the click.
    this.list.onmousedown = (event) => event.preventDefault();
    linkArrows(this.field, this.list);
  }

  set(tracks) {
    this.tracks = tracks;
    this.chips.replaceChildren(
      ...tracks.map((track) => {
        const remove = () => this.#change(tracks.filter((each) => each !== track));
        const name = make("span", { title: fullName(track) }, track.title);
        return make("span.chip", {}, name, iconButton("close", `Remove ${track.title}`, remove));
      }),
    );
  }

  #offer(tracks) {
    const rows = tracks.map((track) => {
      const kept = () => (this.single ? [] : this.tracks.filter(({ id }) => id !== track.id));
      return trackRow(track, { verb: "Choose", onclick: () => this.#change([...kept(), track]) });
    });
    this.list.replaceChildren(...rows);
  }

  #change(tracks) {
    this.set(tracks);
    this.#offer([]);
    this.field.value = "";
    this.field.focus();
    this.onchange();
  }
}
