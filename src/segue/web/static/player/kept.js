// What the browser keeps of the player, to go on after a reload or while the server is down.

import { get } from "../api.js";
import { recall, remember, tab } from "../memory.js";

export const keepSession = ({ id }) => tab.remember("session", id);

export const keepPlace = (place) => tab.remember("place", place);

/** Keep the end of a track until the library has been told of it. With null, it has been. */
export function keepUnsent(unsent) {
  remember("unsent", unsent);
  tab.remember("unsent", unsent);
}

/** A tab that `isNew` also takes over what a closed one could not send. */
export const unsentEnd = (isNew) => tab.recall("unsent") ?? (isNew ? recall("unsent") : null);

const find = (id) =>
  id && get(`sessions/${id}`).catch((error) => error.status !== 410 && Promise.reject(error));

/** Resolve to this tab's `session` or else the latest, its `track`, and the `place` to start at. */
export async function leftOff() {
  const [own, place] = [tab.recall("session"), tab.recall("place")];
  const session = (await find(own)) || (await find((await get("sessions"))[0]?.id));
  const track = session && (session.track ?? session.trail.at(-1)?.track);
  if (!track) return null;
  // A tab knows its second better than the library, but only if it has just been reloaded.
  const isReload = performance.getEntriesByType("navigation")[0]?.type === "reload";
  const isSame = isReload && place?.session === session.id && place.track === session.track?.id;
  return { session, track, place: isSame ? place : { ...session, playing: false } };
}
