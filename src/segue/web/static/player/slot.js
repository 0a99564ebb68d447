// One audio element, and the track that it holds.

import { get, mediaUrl } from "../api.js";
import { make } from "../dom.js";

const LENGTH_SLACK = 2;

export class Slot {
  track = null;

  /** The track's ReplayGain, once `measured` has settled. Or else the `error` that came. */
  loudness = null;
  error = null;

  #stretches = [];
  #countedTo = 0;

  constructor() {
    this.audio = document.body.appendChild(make("audio", { preload: "auto" }));
    for (const name of ["timeupdate", "seeking"]) {
      this.audio.addEventListener(name, () => this.#count());
    }
  }

  load(track, transcode = false) {
    Object.assign(this, { track, transcode, loudness: null, error: null });
    this.audio.src = mediaUrl(`tracks/${track.id}/audio${transcode ? "?transcode=true" : ""}`);
    // An element keeps a seek that it never got to make, and would make it in this track.
    this.audio.currentTime = this.#countedTo = 0;
    this.#stretches = [];
    const measured = get(`tracks/${track.id}/loudness`).then(
      (loudness) => this.measured === measured && (this.loudness = loudness),
      (error) => this.measured === measured && (this.error = error),
    );
    this.measured = measured;
  }

  /** Whether the browser has the wrong length, as for an MP3 with no index. It would seek wrongly. */
  get misread() {
    return !this.transcode && Math.abs(this.audio.duration - this.track?.duration) > LENGTH_SLACK;
  }

  get isSound() {
    return !(this.error || this.audio.error || this.misread);
  }

  /** The [start, end] of each stretch that has sounded since it was loaded. */
  get stretches() {
    this.#count();
    return this.#stretches;
  }

  seek(seconds) {
    this.#count();
    this.audio.currentTime = this.#countedTo = seconds;
  }

  /** The element's `played` will not do: Chromium puts in it all before the second it began at. */
  #count() {
    const { currentTime, seeking, readyState } = this.audio;
    if (!readyState) return;
    if (!seeking && currentTime > this.#countedTo) {
      const goesOn = this.#stretches.at(-1)?.[1] === this.#countedTo;
      const start = goesOn ? this.#stretches.pop()[0] : this.#countedTo;
      this.#stretches.push([start, currentTime]);
    }
    this.#countedTo = currentTime;
  }

  empty() {
    this.track = null;
    this.audio.removeAttribute("src");
    this.audio.load();
  }
}
