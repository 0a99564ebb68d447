// The sound itself: one track that plays, and two that are loaded and waiting.
// `deck` sends "change" as it plays; "play", "pause" and "seek"; "ended" after a track; "failed" if
// one cannot be played; and "blocked" if the browser wants a click first.

import { recall, remember } from "../memory.js";
import { Slot } from "./slot.js";

// An element can only turn sound down, so this leaves room to raise a quiet track.
const USUAL_VOLUME = 0.8;
const GAIN_WAIT_MS = 1500;
// With no sound device, Firefox plays for a moment before it fails.
const SOUNDED_SECONDS = 0.5;

class Deck extends EventTarget {
  #slots = [new Slot(), new Slot(), new Slot()];
  #slot = this.#slots[0];
  #volume = recall("volume") ?? USUAL_VOLUME;
  #starts = 0;

  /** What sounded elsewhere, or before the track was last loaded: ends by their starts. */
  #earlier = new Map();

  playing = false;

  /** Whether tracks keep their levels against each other, as on an album. */
  byAlbum = false;

  constructor() {
    super();
    for (const slot of this.#slots) {
      const on = (name, act) =>
        slot.audio.addEventListener(name, () => slot === this.#slot && act());
      on("timeupdate", () => this.#send("change"));
      on("durationchange", () => (slot.misread ? this.#recover() : this.#send("change")));
      on("ended", () => this.#send("ended"));
      on("error", () => this.#recover());
      // The system may pause or resume an element by itself, as when headphones are pulled out.
      on("play", () => this.#setPlaying(!slot.audio.paused));
      on(
        "pause",
        () => slot.audio.ended || slot.audio.error || this.#setPlaying(!slot.audio.paused),
      );
    }
  }

  get position() {
    return this.#slot.audio.currentTime;
  }

  get duration() {
    const { audio, track } = this.#slot;
    return Number.isFinite(audio.duration) ? audio.duration : (track?.duration ?? 0);
  }

  /** The [start, end] of each stretch that has sounded. They may overlap: the server counts. */
  get stretches() {
    return [...this.#earlier, ...this.#slot.stretches];
  }

  /** Whether the track has been shown to play since it was loaded. */
  get hasSounded() {
    return this.#slot.stretches.some(([start, end]) => end - start > SOUNDED_SECONDS);
  }

  get volume() {
    return this.#volume;
  }

  set volume(volume) {
    this.#volume = Math.min(1, Math.max(0, volume));
    remember("volume", this.#volume);
    this.#level();
    this.#send("change");
  }

  start(track, { seconds = 0, playing = true, stretches = [] } = {}) {
    this.#earlier.clear();
    this.#keep(stretches);
    const old = this.#slot;
    const waiting = this.#slots.find((slot) => slot !== old && slot.track?.id === track.id);
    if (waiting?.isSound) {
      this.#slot = waiting;
      old.empty();
    } else {
      old.load(track);
    }
    if (seconds) this.#move(seconds);
    if (playing) this.play();
    else this.pause();
  }

  /** Load the tracks that may come next, so that either starts with no wait. */
  prepare(tracks) {
    const wanted = new Map(tracks.filter(Boolean).map((track) => [track.id, track]));
    const spare = this.#slots.filter(
      (slot) => slot !== this.#slot && !wanted.delete(slot.track?.id),
    );
    const unloaded = [...wanted.values()];
    spare.forEach((slot, i) => (unloaded[i] ? slot.load(unloaded[i]) : slot.empty()));
  }

  async play() {
    const [slot, start] = [this.#slot, ++this.#starts];
    if (!slot.track) return;
    if (slot.audio.error) this.#reload(false);
    this.#setPlaying(true);
    slot.measured.then(() => this.#level());
    await Promise.race([slot.measured, new Promise((done) => setTimeout(done, GAIN_WAIT_MS))]);
    if (start !== this.#starts) return;
    this.#level();
    // Other failures also raise the element's error event. This one wants a press of Play.
    slot.audio.play().catch(({ name }) => {
      if (name !== "NotAllowedError") return;
      this.pause();
      this.#send("blocked");
    });
  }

  pause() {
    this.#starts++;
    this.#slot.audio.pause();
    this.#setPlaying(false);
  }

  seek(seconds) {
    if (!this.#slot.track) return;
    this.#move(seconds);
    this.#send("seek");
  }

  /** Take over from another player of the same track. */
  goTo({ seconds, stretches }) {
    this.#keep(stretches);
    this.#move(seconds);
  }

  #keep(stretches) {
    for (const [start, end] of stretches) {
      this.#earlier.set(start, Math.max(end, this.#earlier.get(start) ?? 0));
    }
  }

  #move(seconds) {
    this.#slot.seek(Math.max(0, Math.min(seconds, this.duration)));
    this.#send("change");
  }

  async #recover() {
    const slot = this.#slot;
    if (slot.transcode && !this.hasSounded) {
      const { track, measured } = slot;
      await measured;
      if (!this.playing || slot !== this.#slot || measured !== slot.measured) return;
      this.dispatchEvent(new CustomEvent("failed", { detail: { track, error: slot.error } }));
    } else {
      this.#reload(true); // This browser may lack a codec that most have.
      if (this.playing) this.play();
    }
  }

  #reload(transcode) {
    const { position } = this;
    this.#keep(this.#slot.stretches);
    this.#slot.load(this.#slot.track, transcode);
    this.#move(position);
  }

  #level() {
    const { audio, loudness } = this.#slot;
    const gain = (this.byAlbum ? loudness?.album_gain : null) ?? loudness?.gain ?? 0;
    audio.volume = Math.min(1, this.#volume ** 2 * 10 ** (gain / 20));
  }

  #setPlaying(playing) {
    const changed = playing !== this.playing;
    this.playing = playing;
    if (changed) this.#send(playing ? "play" : "pause");
    this.#send("change");
  }

  #send(name) {
    this.dispatchEvent(new Event(name));
  }
}

export const deck = new Deck();
