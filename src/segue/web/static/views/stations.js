// The stored radios.

import { call, download, get, post } from "../api.js";
import { announce, onChange } from "../changes.js";
import { $, day, drawEach, iconButton, make } from "../dom.js";
import { setIcon } from "../icons.js";
import { ask, tell } from "../messages.js";
import { player } from "../player/player.js";
import { onDoubt } from "../status.js";
import { lines } from "../tracks.js";

export async function show() {
  const stations = await get("stations");
  const marked = stations.map((each) => ({ ...each, isOn: each.id === player.session?.station }));
  drawEach($("stations"), marked, row);
}

function row({ id, name, accepted, skipped, last_played: played, isOn }) {
  const path = `stations/${id}`;
  const rename = async () => {
    const act = (typed) => call("PATCH", path, { name: typed });
    if (await ask("Rename the station", "Rename", { text: name, act })) announce("stations");
  };
  const remove = async () => {
    const question = `Delete “${name}” and what it has learned?`;
    if (await ask(question, "Delete", { act: () => call("DELETE", path) })) announce("stations");
  };
  const rewind = async () => {
    await post(`${path}/rewind`);
    announce("stations");
    tell(`When you resume “${name}”, it may play its songs again, except those you skipped.`);
  };
  const when = played && day(played);
  const facts = [`${accepted} liked`, `${skipped} skipped`, when].filter(Boolean).join(" · ");
  return make(
    isOn ? "li.track.current" : "li.track",
    {},
    make(
      "button.main",
      { ariaLabel: `Resume ${name}. ${facts}`, onclick: () => player.startRadio({ station: id }) },
      setIcon(make("span.emblem"), "radio"),
      lines(name, facts),
    ),
    iconButton("edit", `Rename ${name}`, rename),
    iconButton("again", `Let ${name} repeat its songs`, rewind),
    iconButton("download", `Export ${name}`, () =>
      download(`${name}.m3u`, "GET", `${path}/export`),
    ),
    iconButton("trash", `Delete ${name}`, remove),
  );
}

const showAgain = () => $("stations-view").hidden || show();
player.addEventListener("change", showAgain);
for (const kind of ["stations", "plays"]) onChange(kind, showAgain);
onDoubt(showAgain);
