// Where tracks come from: a radio on the server, or a list in the page.
// Each has a `track`, an `outlook` as the API gives one, and `act` for what the listener does.

import { call, get, post } from "../api.js";

export class Radio {
  outlook = null;

  constructor({ id, track, station = null }) {
    Object.assign(this, { id, track, station });
  }

  static async start({ seeds = [], station = null, first = null }) {
    const playing = await post("radios", { seeds: seeds.map((track) => track.id), station, first });
    return new Radio({ ...playing, station });
  }

  async act(action, track) {
    this.track = (
      await this.#ask(() => post(`radios/${this.id}/${action}`, { track: track.id }))
    ).track;
  }

  async look() {
    this.outlook = await this.#ask(() => get(`radios/${this.id}`));
    this.track = this.outlook.track;
    this.station = this.outlook.station;
  }

  keepAs(name) {
    return this.#ask(() => call("PUT", `radios/${this.id}/station`, { name }));
  }

  close() {
    return call("DELETE", `radios/${this.id}`);
  }

  toJSON() {
    return { id: this.id, track: this.track, station: this.station };
  }

  /** If the server has been restarted, go on from the same track, with the station if any. */
  async #ask(request) {
    try {
      return await request();
    } catch (error) {
      if (error.status !== 410 || !this.track) throw error;
    }
    const { track, station } = this;
    this.id = (await Radio.start(station ? { station, first: track.id } : { seeds: [track] })).id;
    return request();
  }
}

export class List {
  constructor({ tracks, index = 0, barred = null }) {
    Object.assign(this, { tracks, index, barred });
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
      if (this.barred) await call("DELETE", `never/${this.barred}`);
      this.index = Math.max(0, this.index - 1);
    } else {
      if (action === "never") await call("PUT", `never/${track.id}`);
      this.index++;
    }
    this.barred = action === "never" ? track.id : null;
  }

  look() {}

  close() {}
}
