// A field that holds several values as chips, and suggests more as one types.

import { drawEach, iconButton, make } from "../dom.js";
import { linkArrows } from "../tracks.js";

let made = 0;

/** A kind of field defines `find(text)`, `row(found, choose)`, `chipFor(found)` and `enter()`. */
export class ChipField {
  /** Each has a `value`, the `text` that shows, and perhaps a `title`. */
  chips = [];
  #searches = 0;

  constructor(root, label, { placeholder = "", single = false } = {}) {
    Object.assign(this, { root, label, placeholder, single });
    const id = `chip-field-${++made}`;
    this.input = make("input", { id, placeholder, autocomplete: "off", maxLength: 200 });
    this.input.spellcheck = false;
    this.shown = make("span.chips");
    this.popup = make("ul.tracks.popup");
    root.classList.add("picker");
    root.append(
      make("label", { htmlFor: id }, label),
      make("div.box", {}, this.shown, this.input),
      this.popup,
    );
    this.input.oninput = this.input.onclick = () => this.suggest();
    // What is typed counts once the focus leaves the whole field, and not for its suggestions.
    this.input.onchange = (event) => event.stopPropagation();
    root.addEventListener("focusout", ({ relatedTarget }) => {
      if (this.typed && !root.contains(relatedTarget)) this.#changed();
    });
    root.addEventListener("keydown", (event) => this.#key(event));
    // Safari gives a button no focus, so the list would close before the click.
    this.popup.onmousedown = (event) => event.preventDefault();
    linkArrows(this.input, this.popup);
  }

  get typed() {
    return this.input.value.trim();
  }

  get isInUse() {
    return document.hasFocus() && this.root.contains(document.activeElement);
  }

  set(chips) {
    this.chips = chips;
    this.input.placeholder = chips.length ? "" : this.placeholder;
    drawEach(this.shown, chips, ({ value, text, title = text }) => {
      const remove = () => {
        // A value may be an array, and the chip may since have been set to an equal one.
        this.set(this.chips.filter((chip) => String(chip.value) !== String(value)));
        this.input.focus();
        this.#changed();
      };
      const name = make("span", { title, dir: "auto" }, text);
      return make("span.chip", {}, name, iconButton("close", `Take out ${text}`, remove));
    });
  }

  /** Put a chip in place of what was typed. */
  add(chip) {
    const others = this.single ? [] : this.chips.filter(({ value }) => value !== chip.value);
    this.set([...others, chip]);
    this.clearTyped();
  }

  choose(chip) {
    this.input.focus();
    this.add(chip);
    this.#changed();
  }

  clearTyped() {
    this.input.value = "";
    this.#close();
  }

  async suggest() {
    const search = ++this.#searches;
    const found = await this.find(this.typed);
    if (search !== this.#searches) return;
    drawEach(this.popup, found, (each) => this.row(each, () => this.choose(this.chipFor(each))));
    if (this.typed && !found.length) {
      this.popup.append(make("li.nothing", {}, "Nothing in the library fits."));
    }
    this.popup.firstChild?.scrollIntoView({ block: "nearest" });
  }

  #close() {
    this.#searches++;
    this.popup.replaceChildren();
  }

  #key(event) {
    if (event.key === "Escape" && this.popup.firstChild) {
      this.input.focus();
      this.#close();
    } else if (event.target === this.input && !event.isComposing) {
      if (event.key === "ArrowDown" && !this.popup.firstChild) this.suggest();
      if (event.key === "Enter" && this.typed) {
        event.preventDefault();
        this.enter();
      }
    }
  }

  #changed() {
    this.root.dispatchEvent(new Event("change", { bubbles: true }));
  }
}
