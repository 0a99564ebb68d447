// Where tracks come from: a listening session in the library, or a list in the page.
// Each has a `track`, an `outlook` as the API gives one, and `act` for what the listener does.

import { call, get, post } from "../api.js";

export class Radio {
  outlook = null;

  constructor({ id, track }) {
    Object.assign(this, { id, track });
  }

  static async start({ seeds = [], station = null }) {
    return new Radio(await post("radios", { seeds: seeds.map((track) => track.id), station }));
  }

  /** `heard` is the seconds that sounded, by which the server judges a track that is left. */
  async act(action, track, heard) {
    this.track = (await post(`radios/${this.id}/${action}`, { track: track.id, heard })).track;
  }

  async look() {
    this.outlook = await get(`radios/${this.id}`);
    this.track = this.outlook.track;
  }

  keepAs(name) {
    return call("PUT", `radios/${this.id}/station`, { name });
  }

  toJSON() {
    return { id: this.id };
  }
}

export class List {
  constructor({ tracks, index = 0, banned = null }) {
    Object.assign(this, { tracks, index, banned });
  }

  get track() {
    return this.tracks[this.index] ?? null;
  }

  get outlook() {
    const upcoming = this.tracks.slice(this.index + 1, this.index + 9).map((track) => ({ track }));
    const trail = this.tracks.slice(0, this.index + 1).map((track) => ({ track }));
    return { upcoming, trail, shortage: upcoming.length ? null : "The playlist ends here." };
  }

  async act(action, track) {
    if (action === "play") {
      this.index = this.tracks.indexOf(track);
    } else if (action === "undo") {
      if (this.banned) await call("DELETE", `never/${this.banned}`);
      this.index = Math.max(0, this.index - 1);
    } else {
      if (action === "never") await call("PUT", `never/${track.id}`);
      this.index++;
    }
    this.banned = action === "never" ? track.id : null;
  }

  look() {}
}
