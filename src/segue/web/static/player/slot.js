// One audio element, and the track that it holds.

import { get, mediaUrl } from "../api.js";
import { make } from "../dom.js";

const LENGTH_SLACK = 2;

export class Slot {
  track = null;

  /** The track's ReplayGain, once `measured` has settled. Or else the `error` that came. */
  loudness = null;
  error = null;

  constructor() {
    this.audio = document.body.appendChild(make("audio", { preload: "auto" }));
  }

  load(track, transcode = false) {
    Object.assign(this, { track, transcode, loudness: null, error: null });
    this.audio.src = mediaUrl(`tracks/${track.id}/audio${transcode ? "?transcode=true" : ""}`);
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

  /** The seconds that have sounded since it was loaded. What was jumped over does not count. */
  get heard() {
    const { played } = this.audio;
    let seconds = 0;
    for (let i = 0; i < played.length; i++) seconds += played.end(i) - played.start(i);
    return seconds;
  }

  empty() {
    this.track = null;
    this.audio.removeAttribute("src");
    this.audio.load();
  }
}
