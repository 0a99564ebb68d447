// The fields that find songs, and names for a filter.

import { get } from "../api.js";
import { make } from "../dom.js";
import { fullName, trackRow } from "../tracks.js";
import { ChipField } from "./chips.js";

const MOST_OFFERED = 6;
const same = new Intl.Collator([], { sensitivity: "base", ignorePunctuation: true });

export class SongPicker extends ChipField {
  #entering = null;

  async find(q) {
    return q ? (await get("tracks", { q, limit: MOST_OFFERED })).tracks : [];
  }

  row(track, onclick) {
    return trackRow(track, { verb: "Choose", onclick, details: false });
  }

  chipFor(track) {
    return { value: track.id, text: track.title, title: fullName(track) };
  }

  /** The suggestions on show may be those for earlier letters, so it searches again. */
  enter() {
    const { typed } = this;
    this.#entering = this.find(typed).then(([first]) => {
      if (typed !== this.typed) return;
      if (first) this.choose(this.chipFor(first));
      else this.suggest();
    });
  }

  /** Take the song that was typed but not chosen, or throw if that is no one song. */
  async settle() {
    await this.#entering?.catch(() => {});
    const { typed } = this;
    const found = await this.find(typed);
    if (!typed || typed !== this.typed) return;
    const titled = found.filter(({ title }) => !same.compare(title, typed));
    const [track, other] = titled.length ? titled : found;
    if (track && !other) return this.add(this.chipFor(track));
    const [many, advice] = track ? ["More than one", "Choose one"] : ["No", "Try other words"];
    throw new Error(`${many} song fits “${typed}” under ${this.label}. ${advice}, or clear it.`);
  }
}

export class NamePicker extends ChipField {
  constructor(root, label, { filter, ...options }) {
    super(root, label, options);
    this.filter = filter;
  }

  async find(q) {
    const names = await get(`filters/${this.filter}/names`, { q, limit: q ? 8 : 30 });
    return names.filter((name) => !this.chips.some(({ value }) => value === name));
  }

  row(name, onclick) {
    const text = make("span", { dir: "auto" }, name);
    return make("li.track", {}, make("button.main", { type: "button", onclick }, text));
  }

  /** The end of a path says most. */
  chipFor(name) {
    const text = this.filter.endsWith("folder") ? name.replace(/^.*[/\\](?=.)/, "…/") : name;
    return { value: name, text, title: name };
  }

  /** The library completes a part of a name, and takes a list of names apart. */
  enter() {
    this.choose(this.chipFor(this.typed));
  }

  settle() {
    if (this.typed) this.add(this.chipFor(this.typed));
  }
}
