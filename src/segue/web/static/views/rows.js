// The row of a song that is not part of any list: a click starts a radio from it.

import { iconButton } from "../dom.js";
import { player } from "../player/player.js";
import { trackRow } from "../tracks.js";
import { buildFrom, travelWith } from "./playlist.js";

export const RADIO = "Start a radio from";

export const startRadio = (track) => player.startRadio({ seeds: [track] });

export function songRow(track, options) {
  const buttons = [
    iconButton("list", `Make a playlist from ${track.title}`, () => buildFrom(track)),
    iconButton("path", `Make a path with ${track.title}`, () => travelWith(track)),
  ];
  for (const button of buttons) button.classList.add("shortcut");
  return trackRow(track, { verb: RADIO, onclick: () => startRadio(track), buttons, ...options });
}
