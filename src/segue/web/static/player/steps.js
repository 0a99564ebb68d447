// The words for a step that undo takes back.

const EFFECTS = {
  accepted: "the like of",
  skipped: "the skip of",
  seed: "More like this for",
  unlike: "the dislike of",
  banned: "Never play for",
};

/** `verb` is "Take back" or "Took back". */
export const undoing = (verb, { track, effect }) =>
  effect ? `${verb} ${EFFECTS[effect]} “${track.title}”` : `Back to “${track.title}”`;
