// Until the map calls `draftOf` itself.

import { draftOf } from "./playlist.js";

export const setDraft = ({ tracks, notice }) =>
  draftOf(tracks.map(({ id }) => id), { name: "From the map", notice });
