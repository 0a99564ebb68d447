// Telling the library and the other tabs how far the player is.

import { call, request } from "../api.js";
import { announce } from "../changes.js";
import { deck } from "./deck.js";
import { keepPlace } from "./kept.js";
import { player } from "./player.js";

const EVERY_MS = 3000;
const tabs = new BroadcastChannel("segue player");
let reported = 0;
let reporting = Promise.resolve();
let unanswered = 0;

/** Where another tab has got to in the track that is paused here. */
let elsewhere = null;

const place = () => ({
  session: player.session.id,
  track: player.track.id,
  seconds: deck.position,
  stretches: deck.stretches,
});

const isOn = ({ session, track }) => session === player.session?.id && track === player.track.id;

async function report() {
  if (!player.session?.track) return;
  const { session, ...body } = place();
  reported = performance.now();
  tabs.postMessage({ place: { session, ...body } });
  // Reports take turns, so that the last one stands. One that is lost is made up for by the next.
  const send = () => call("PUT", `sessions/${session}/progress`, body).catch(() => null);
  unanswered++;
  const answer = await (reporting = reporting.then(send));
  unanswered--;
  if (answer && answer.track?.id !== body.track) player.refresh();
}

deck.addEventListener("change", () => {
  if (!player.session) return;
  keepPlace({ ...place(), playing: deck.playing });
  if (deck.playing && performance.now() - reported > EVERY_MS) report();
});
deck.addEventListener("pause", report);
deck.addEventListener("seek", () => {
  elsewhere = null;
  report();
});
deck.addEventListener("play", () => {
  if (elsewhere && isOn(elsewhere)) deck.goTo(elsewhere);
  elsewhere = null;
  tabs.postMessage({ playing: true });
});
document.addEventListener("visibilitychange", () => {
  if (!document.hidden) player.refresh();
  else if (deck.playing) report();
});
// A page that is left gets no more "change", and its waiting reports are never sent.
addEventListener("pagehide", () => {
  if (!player.session?.track) return;
  const { session, ...body } = place();
  keepPlace({ session, ...body, playing: deck.playing });
  if (deck.playing || unanswered) {
    request("PUT", `sessions/${session}/progress`, body, true).catch(() => null);
  }
});
addEventListener("focus", () => player.refresh());
player.addEventListener("choose", () => {
  if (deck.playing) report();
  player.waitFor(reporting); // Or what is left could count as played after what is chosen.
});
player.addEventListener("act", () => {
  elsewhere = null;
  tabs.postMessage({ acted: player.session?.id });
  announce("plays");
});

tabs.onmessage = ({ data }) => {
  if (data.playing) {
    // One tab plays at a time. The others also let go of their connections, of which there are few.
    deck.pause();
    deck.prepare([]);
  } else if (data.place) {
    elsewhere = deck.playing ? null : data.place;
  } else if (data.acted === player.session?.id) {
    player.refresh();
  }
};
