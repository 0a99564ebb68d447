// What is on, and what the listener does about it. `player` sends "change" after each step.

import { recall, remember } from "../memory.js";
import { tell } from "../messages.js";
import { deck } from "./deck.js";
import { List, Radio } from "./sources.js";

const MOST_FAILURES = 5;

class Player extends EventTarget {
  source = null;

  /** The track in the deck. It stays when the source has run out. */
  track = null;

  #steps = Promise.resolve();
  #failures = 0;

  constructor() {
    super();
    deck.addEventListener("ended", () => this.#leave("accept", this.track));
    deck.addEventListener("failed", ({ detail }) => this.#fail(detail));
    deck.addEventListener("change", () => {
      if (deck.playing && deck.heard > 0) this.#failures = 0;
      const { position, playing, heard } = deck;
      if (this.track) remember("place", { track: this.track.id, position, playing, heard });
    });
    deck.addEventListener("play", () => this.#prepare());
    // One tab plays at a time. The others also let go of their connections, of which there are few.
    const tabs = new BroadcastChannel("segue");
    deck.addEventListener("play", () => tabs.postMessage("playing"));
    tabs.onmessage = () => {
      deck.pause();
      deck.prepare([]);
    };
  }

  get isRadio() {
    return this.source instanceof Radio;
  }

  resume() {
    const [saved, place] = [recall("source"), recall("place")];
    if (!saved) return;
    return this.#step(async () => {
      const source = saved.tracks ? new List(saved) : new Radio(saved);
      remember("source", null); // If it has expired, complain only once.
      await source.look();
      if (!source.track) return;
      this.source = source;
      // Someone who comes back another day should not be met with sound.
      const reloaded = performance.getEntriesByType("navigation")[0]?.type === "reload";
      const { position, heard } = place?.track === source.track.id ? place : {};
      this.#cue({ position, heard, playing: Boolean(reloaded && place?.playing) });
    });
  }

  startRadio(options) {
    return this.#step(async () => {
      const radio = await Radio.start(options);
      if (!radio.track) {
        await radio.look();
        throw new Error(radio.outlook.shortage);
      }
      this.source = radio;
      this.#cue();
    });
  }

  playList(tracks, index = 0) {
    return this.#step(() => {
      this.source = new List({ tracks: [...tracks], index });
      this.#cue();
    });
  }

  jumpTo(track) {
    return this.#step(() => this.#act("play", track));
  }

  skip() {
    return this.#step(
      () =>
        this.source?.track
          ? this.#act("skip")
          : this.#act("play", this.source?.outlook?.upcoming[0]?.track), // A scan has found more.
    );
  }

  never() {
    return this.#step(async () => {
      const { track } = this;
      if (!this.source?.track) return;
      await this.#act("never");
      tell(`“${track.title}” will never play again. Undo takes that back.`);
    });
  }

  undo() {
    return this.#step(async () => {
      const { source, track } = this;
      const ranOut = !source?.track;
      await source?.act("undo", track);
      if (source && (ranOut || source.track.id !== track.id)) this.#cue();
    });
  }

  moreLike() {
    return this.#step(async () => {
      const { track } = this;
      if (!track) return;
      if (this.isRadio) await this.source.act("more", track);
      else this.source = await Radio.start({ seeds: [track] });
      tell(`More like “${track.title}” is coming.`);
    });
  }

  keepAs(name) {
    return this.#step(() => this.source.keepAs(name));
  }

  /** Look ahead again, since the library or a station has changed. */
  refresh() {
    return this.#step(() => {});
  }

  /** Steps take turns, so that each sees the track that the one before left on. */
  #step(work) {
    const step = this.#steps.then(async () => {
      await work();
      if (!this.source) return;
      this.#changed();
      await this.source.look();
      // Another tab has moved this radio on.
      if (this.source.track && this.source.track.id !== this.track.id) {
        this.#cue({ playing: deck.playing });
      }
      this.#prepare();
      this.#changed();
    });
    this.#steps = step.catch((error) => tell(error.message));
    return this.#steps;
  }

  async #act(action, track = this.source?.track) {
    if (!track) return;
    await this.source.act(action, track, deck.heard);
    if (this.source.track) this.#cue();
    else deck.pause();
  }

  #leave(action, track) {
    return this.#step(async () => {
      if (track !== this.track) return;
      try {
        await this.#act(action);
      } finally {
        if (track === this.track) deck.pause();
      }
    });
  }

  #fail({ track, problem }) {
    if (track.id !== this.track.id) return;
    if (++this.#failures < MOST_FAILURES) {
      tell(problem);
      this.#leave("fail", this.track);
    } else {
      this.#failures = 0;
      deck.pause();
      tell(`${problem} Several tracks in a row have failed. Is the drive connected?`);
    }
  }

  #cue(place) {
    this.track = this.source.track;
    deck.start(this.track, place);
  }

  #prepare() {
    const outlook = this.source?.outlook;
    if (outlook && deck.playing) deck.prepare([outlook.upcoming[0]?.track, outlook.after_skip]);
  }

  #changed() {
    remember("source", this.source);
    this.dispatchEvent(new Event("change"));
  }
}

export const player = new Player();
