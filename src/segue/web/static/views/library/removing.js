// Forgetting tracks, once the owner has been told what goes with them.

import { call, get, post } from "../../api.js";
import { announce } from "../../changes.js";
import { count } from "../../dom.js";
import { ask, tell } from "../../messages.js";
import { poll, status } from "../../status.js";
import { fullName } from "../../tracks.js";

export const removeFolder = ({ path, uri }) =>
  remove({ folder: uri }, `Remove ${path}?`, "Remove", "Its files are not touched.");

export async function clearMissing() {
  const away = (await get("folders")).filter((folder) => folder.problem && folder.missing);
  const paths = away.map((folder) => folder.path).join(" and ");
  const warning = away.length
    ? `If ${paths} ${away.length === 1 ? "is" : "are"} only unplugged, cancel: tracks return ` +
      "with their history when their drive does."
    : "If their files return, they are added as new.";
  await remove({}, "Clear the missing tracks?", "Clear", warning);
}

async function remove(target, question, verb, remark) {
  if (status.scan.running && !(await stopScan())) return;
  const loss = await post("removals/preview", target);
  const { tracks, history } = loss;
  const act = () => post("removals", { ...target, tracks, history });
  const note = `${described(loss)}\n\n${remark}`;
  if (!(await ask(question, verb, { note, final: true, act }))) return;
  tell(tracks ? `Forgot ${count(tracks, "track")}.` : "Removed it. No track was lost.");
  for (const kind of ["library", "bans", "history", "stations", "playlist"]) announce(kind);
}

const stopScan = () =>
  ask("Stop the scan first?", "Stop scanning", {
    note: "Nothing can be removed during a scan. Rescan carries on from where it stops.",
    act: () => call("DELETE", "scan").then(poll),
  });

function described({ tracks, history, examples }) {
  if (!tracks) return "No track is lost.";
  const example = `${tracks > 1 ? ", such as" : ":"} ${fullName(examples[0])}`;
  const cost = history
    ? `That also loses ${count(history, "record")} of your plays, skips, bans, ratings and ` +
      "places in playlists, and cannot be undone."
    : "No listening history is lost.";
  return `Segue forgets ${count(tracks, "track")}${example}.\n\n${cost}`;
}
