// The sound itself: one track that plays, and two that are loaded and waiting.
// `deck` sends "change" as it plays, "ended" after a track, and "failed" if one cannot be played.

import { get, mediaUrl } from "../api.js";
import { make } from "../dom.js";
import { recall, remember } from "../memory.js";
import { tell } from "../messages.js";

// An element can only turn sound down, so this leaves room to raise a quiet track.
const USUAL_VOLUME = 0.8;
const GAIN_WAIT_MS = 1500;
const LENGTH_SLACK = 2;

class Slot {
  track = null;
  gain = 0;

  constructor() {
    this.audio = document.body.appendChild(make("audio", { preload: "auto" }));
  }

  load(track, transcode = false) {
    Object.assign(this, { track, transcode, gain: 0, problem: null });
    this.audio.src = mediaUrl(`tracks/${track.id}/audio${transcode ? "?transcode=true" : ""}`);
    this.measured = get(`tracks/${track.id}/loudness`).then(
      ({ gain }) => this.track === track && (this.gain = gain),
      (error) => this.track === track && (this.problem = error.message),
    );
  }

  /** Whether the browser has the wrong length, as for an MP3 with no index. It would seek wrongly. */
  get misread() {
    return !this.transcode && Math.abs(this.audio.duration - this.track?.duration) > LENGTH_SLACK;
  }

  empty() {
    this.track = null;
    this.audio.removeAttribute("src");
    this.audio.load();
  }
}

class Deck extends EventTarget {
  #slots = [new Slot(), new Slot(), new Slot()];
  #slot = this.#slots[0];
  #volume = recall("volume") ?? USUAL_VOLUME;
  #starts = 0;

  /** Seconds heard before the track was last loaded, which its element has forgotten. */
  #heardBefore = 0;

  playing = false;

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

  /** The seconds of the track that have sounded. What was jumped over does not count. */
  get heard() {
    const { played } = this.#slot.audio;
    let seconds = this.#heardBefore;
    for (let i = 0; i < played.length; i++) seconds += played.end(i) - played.start(i);
    return seconds;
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

  start(track, { position = 0, playing = true, heard = 0 } = {}) {
    this.#heardBefore = heard;
    const old = this.#slot;
    const waiting = this.#slots.find((slot) => slot !== old && slot.track?.id === track.id);
    if (waiting && !waiting.audio.error && !waiting.misread) {
      this.#slot = waiting;
      old.empty();
    } else {
      old.load(track);
    }
    if (position) this.seek(position);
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
      tell("Press Play. Your browser lets a page make sound only after a click.");
    });
  }

  pause() {
    this.#starts++;
    this.#slot.audio.pause();
    this.#setPlaying(false);
  }

  toggle() {
    return this.playing ? this.pause() : this.play();
  }

  seek(seconds) {
    this.#slot.audio.currentTime = Math.max(0, Math.min(seconds, this.duration));
    this.#send("change");
  }

  async #recover() {
    const slot = this.#slot;
    if (slot.transcode) {
      const { track } = slot;
      await slot.measured;
      const detail = { track, problem: slot.problem ?? `Cannot play ${track.title}.` };
      if (this.playing) this.dispatchEvent(new CustomEvent("failed", { detail }));
    } else {
      this.#reload(true); // This browser may lack a codec that most have.
      if (this.playing) this.play();
    }
  }

  #reload(transcode) {
    const { position } = this;
    this.#heardBefore = this.heard;
    this.#slot.load(this.#slot.track, transcode);
    this.seek(position);
  }

  #level() {
    this.#slot.audio.volume = Math.min(1, this.#volume ** 2 * 10 ** (this.#slot.gain / 20));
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
