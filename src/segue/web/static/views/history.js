// The recent plays, and changing their verdicts. They are read whenever their section is shown.

import { call, get, latestOnly } from "../api.js";
import { announce, onChange } from "../changes.js";
import { $, arrange, make } from "../dom.js";
import { player } from "../player/player.js";
import { trackRow } from "../tracks.js";

const FIRST_PAGE = 10;
const PAGE = 50;
const VERDICTS = { accepted: "Liked", "": "Neither", skipped: "Skipped" };
const ASKED_FOR = { seed: "Seed", unlike: "Avoided" };

const latest = latestOnly();
const place = $("history").parentElement;
const isVisible = () => place.getClientRects().length > 0;
let plays = [];
let wasVisible = false;

const same = (a, b) => a?.time === b?.time && a?.verdict === b?.verdict;

function when(time) {
  const date = new Date(time * 1000);
  const isToday = date.toDateString() === new Date().toDateString();
  return date.toLocaleString([], { timeStyle: "short", dateStyle: isToday ? undefined : "medium" });
}

function row(play) {
  const { track, time, verdict } = play;
  const choices = verdict in ASKED_FOR ? { [verdict]: ASKED_FOR[verdict], ...VERDICTS } : VERDICTS;
  const select = make(
    "select.verdict",
    { ariaLabel: `Verdict on ${track.title}` },
    ...Object.entries(choices).map(([value, text]) =>
      make("option", { value, disabled: value in ASKED_FOR }, text),
    ),
  );
  select.value = verdict ?? "";
  select.onchange = async () => {
    const chosen = select.value || null;
    try {
      await call("PATCH", "history", { track: track.id, time, verdict: chosen });
      play.verdict = chosen;
      announce("history");
    } finally {
      select.value = play.verdict ?? "";
    }
  };
  const onclick = () => player.startRadio({ seeds: [track] });
  return trackRow(track, { note: when(time), onclick, buttons: [select] });
}

/** Rows that are as they were stay, since one of them may be in use. */
function draw(page) {
  const list = $("plays");
  const old = new Map(plays.map((play, i) => [play.time, { play, element: list.children[i] }]));
  const rows = page.plays.map((play) =>
    same(old.get(play.time)?.play, play) ? old.get(play.time) : { play, element: row(play) },
  );
  arrange(list, rows.map(({ element }) => element));
  plays = rows.map(({ play }) => play);
  $("history").hidden = !plays.length;
  $("earlier-plays").hidden = !page.more;
}

function show() {
  if (!isVisible()) return;
  const limit = Math.min(500, Math.max(FIRST_PAGE, plays.length));
  return latest(get("history", { limit }), draw);
}

$("earlier-plays").onclick = () =>
  latest(get("history", { limit: PAGE, before: plays.at(-1).time }), (page) =>
    draw({ ...page, plays: [...plays, ...page.plays] }),
  );
for (const kind of ["plays", "history"]) onChange(kind, show);
new ResizeObserver(() => {
  if (isVisible() !== wasVisible) show();
  wasVisible = isVisible();
}).observe(place);
