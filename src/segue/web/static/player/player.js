// What is on, and what the listener does about it. The library holds the session; this follows it.
// `player` sends "change" after each step, "choose" when the listener picks something to play, and
// "act" when it has changed its session.

import { call, get, post } from "../api.js";
import { announce, onChange } from "../changes.js";
import { tell } from "../messages.js";
import { deck } from "./deck.js";
import { keepSession, keepUnsent, leftOff, unsentEnd } from "./kept.js";
import { undoing } from "./steps.js";

const MOST_FAILURES = 5;
const RETRY_MS = 1000;
const WAITING = "Segue is not answering. The music goes on when it is back.";

/** Whether the same request may work later: the server is down, or the library is busy. */
const mayPass = ({ status }) => !status || status === 409 || status > 500;

const ids = (tracks) => tracks.map((track) => track.id);

const isHeard = (second) => deck.stretches.some(([start, end]) => start <= second && second <= end);

/** A radio that has just begun, until the library has told the rest. */
const newRadio = ({ id, track }) => ({ id, track, kind: "radio", trail: [], upcoming: [] });

const isAlbum = ({ kind, track, trail, upcoming }) =>
  kind === "list" &&
  Boolean(track?.album) &&
  [...trail, ...upcoming].every((each) => each.track.album === track.album);

class Player extends EventTarget {
  /** The session as the API last showed it, or null. */
  session = null;

  /** The track in the deck. It stays when the session has run out. */
  track = null;

  #trouble = null;
  #steps = Promise.resolve();
  #failures = 0;
  #isStalled = false;
  #retry;

  constructor() {
    super();
    deck.addEventListener("ended", () => this.#accept());
    deck.addEventListener("failed", ({ detail }) => this.#fail(detail));
    deck.addEventListener("blocked", () =>
      this.#explain("Press Play. Your browser lets a page make sound only after a click."),
    );
    deck.addEventListener("change", () => deck.hasSounded && (this.#failures = 0));
    deck.addEventListener("play", () => {
      this.#explain(null);
      this.#prepare();
    });
    onChange("playlist", () => this.session?.playlist && this.refresh());
    for (const kind of ["bans", "history", "stations"]) onChange(kind, () => this.refresh());
  }

  /** Why there is no sound, if that is not the listener's doing. */
  get reason() {
    return this.#trouble ?? (this.session && !this.session.track ? this.session.shortage : null);
  }

  /** A promise for the end of the steps that have been asked for. */
  get settled() {
    return this.#steps;
  }

  /** Take no further step until a promise is fulfilled. */
  waitFor(promise) {
    this.#steps = this.#steps.then(() => promise);
  }

  /** Play a session from where it was left. With no `id`, get ready to go on with the last. */
  resume(id) {
    if (!id) return this.#step(() => this.#restore());
    return this.#choose(async () => {
      if (id === this.session?.id) deck.play();
      else this.#enter(await get(`sessions/${id}`));
    });
  }

  /** The `options` are a `station`, or a `method`, `weights` and `filters`. */
  startRadio({ seeds = [], unlike = [], ...options } = {}) {
    const first = seeds.length === 1 ? seeds[0].id : undefined;
    const body = { ...options, seeds: ids(seeds), unlike: ids(unlike), first };
    return this.#choose(async () => {
      const { id, track } = await post("radios", body);
      if (track) return this.#enter(newRadio({ id, track }));
      const { shortage } = await get(`sessions/${id}`);
      await call("DELETE", `sessions/${id}`);
      throw new Error(`No track is left to play. ${shortage}`);
    });
  }

  /** `list` has the id of a stored `playlist`, or `tracks` and a `name`. */
  playList({ playlist, tracks = [], name }, position = 0, first = undefined) {
    const body = { playlist, tracks: ids(tracks), name, position, first: first?.id };
    return this.#choose(async () => this.#enter(await post("sessions", body)));
  }

  jumpTo(track) {
    return this.#choose(async () => this.#cue(await this.#act("play", track)));
  }

  play() {
    if (!this.session || this.session.track) return deck.play();
    return this.#step(async () => this.#cue(await this.#act("restart", this.track)));
  }

  toggle() {
    return deck.playing ? deck.pause() : this.play();
  }

  skip() {
    return this.#about(async (track) => this.#cue(await this.#act("skip", track)));
  }

  never() {
    return this.#about(async (track) => {
      this.#follow(await this.#act("never", track), true);
      tell(`“${track.title}” will never play again. Undo takes that back.`);
      announce("bans");
    });
  }

  undo() {
    return this.#step(async () => {
      if (!this.session) return;
      const outcome = await this.#act("undo", this.track);
      this.#follow(outcome, true);
      tell(`${undoing("Took back", outcome.undone)}.`);
      if (outcome.undone.effect === "banned") announce("bans");
    });
  }

  moreLike() {
    return this.#about(async (track) => {
      if (this.session.kind === "radio") {
        this.#follow(await this.#act("more", track), deck.playing);
        tell(`More like “${track.title}” is coming.`);
      } else {
        this.#hold(newRadio(await post("radios", { seeds: [track.id], first: track.id })));
        tell(`A radio from “${track.title}” takes over. To go back to the list, see Home.`);
      }
    });
  }

  /** Look at the session again, since something else may have changed it. */
  refresh() {
    return this.#step(null);
  }

  get #place() {
    return { track: this.track.id, stretches: deck.stretches, seconds: deck.position };
  }

  /** Steps take turns, so that each sees the track that the one before left on. */
  #step(work) {
    const step = this.#steps.then(async () => {
      await this.#catchUp();
      await work?.();
      if (!this.session) return;
      if (work) this.#send("change");
      await this.#look();
    });
    this.#steps = step.catch((error) => {
      if (error.status === 410 && !work) this.#leaveSession();
      if (work || !mayPass(error)) tell(error.message);
    });
    return this.#steps;
  }

  #choose(work) {
    this.#send("choose");
    return this.#step(work);
  }

  /** A step about the track that the listener has before them, and not one that follows it. */
  #about(work) {
    const { track } = this;
    return this.#step(() => this.session && track === this.track && work(track));
  }

  async #act(action, track) {
    const body = { ...this.#place, track: track.id, playing: this.track.id };
    const outcome = await post(`sessions/${this.session.id}/${action}`, body);
    this.#send("act");
    return outcome;
  }

  async #look() {
    const look = () => get(`sessions/${this.session.id}`);
    let session = await look();
    if (deck.playing && !session.track && session.upcoming.length) {
      await this.#act("restart", this.track); // The track that was on has been forgotten.
      session = await look();
    }
    this.#follow(session, deck.playing);
    // Another device may have gone further in the track that is paused here.
    if (!deck.playing && !session.stretches.flat().every(isHeard)) deck.goTo(session);
    this.#hold(session);
    this.#prepare();
    this.#send("change");
  }

  async #restore() {
    const last = await leftOff();
    if (!last) return;
    [this.session, this.track] = [last.session, last.track];
    deck.start(last.track, last.place);
  }

  #hold(session) {
    this.session = session;
    deck.byAlbum = isAlbum(session);
    keepSession(session);
  }

  #enter(session) {
    this.#hold(session);
    this.#cue(session);
  }

  #leaveSession() {
    deck.pause();
    this.session = this.track = null;
    this.#send("change");
  }

  /** Start what the library says is on. */
  #cue({ track, seconds, stretches }, playing = true) {
    this.session = { ...this.session, track };
    this.#isStalled = false;
    this.#trouble = null;
    if (track) deck.start((this.track = track), { seconds, stretches, playing });
    else deck.pause();
  }

  /** Like `#cue`, but a track that is still on plays on. */
  #follow(place, playing) {
    if (place.track?.id !== this.session.track?.id) this.#cue(place, playing);
  }

  /** The end of a track is noted first, so that it counts even if the server is down by now. */
  #accept() {
    keepUnsent({ session: this.session.id, body: this.#place });
    this.refresh();
  }

  /** Send what could not be sent, and go on from where the server's absence stopped the music. */
  async #catchUp() {
    const unsent = unsentEnd(!this.session);
    try {
      if (unsent) {
        const place = await post(`sessions/${unsent.session}/accept`, unsent.body);
        const isOn = unsent.session === this.session?.id && unsent.body.track === this.track.id;
        if (isOn) this.#cue(place, deck.playing);
        this.#send("act");
        this.#send("change");
      } else if (this.#isStalled) {
        await get("ping");
        this.#cue({ ...this.#place, track: this.track }, deck.playing);
      }
    } catch (error) {
      if (mayPass(error)) return this.#wait();
      deck.pause();
      this.#explain(error.message);
    }
    if (unsent) keepUnsent(null);
  }

  #wait() {
    this.#explain(WAITING);
    clearTimeout(this.#retry);
    this.#retry = setTimeout(() => this.refresh(), RETRY_MS);
  }

  #fail({ track, error }) {
    if (track.id !== this.track?.id) return;
    if (error && mayPass(error)) {
      this.#isStalled = true;
      return this.#wait();
    }
    const problem = error?.message ?? `Cannot play ${track.title}.`;
    if (++this.#failures < MOST_FAILURES) {
      tell(problem);
      this.#about(async () => this.#cue(await this.#act("fail", track)));
    } else {
      this.#failures = 0;
      deck.pause();
      // If the server can read the files, the fault is on this side.
      const suspect = error ? "the drive" : "a speaker";
      this.#explain(`${problem} Several tracks in a row have failed. Is ${suspect} connected?`);
    }
  }

  #prepare() {
    const { session } = this;
    if (session && deck.playing) deck.prepare([session.upcoming[0]?.track, session.after_skip]);
  }

  #explain(trouble) {
    if (trouble === this.#trouble) return;
    this.#trouble = trouble;
    this.#send("change");
  }

  #send(name) {
    this.dispatchEvent(new Event(name));
  }
}

export const player = new Player();
