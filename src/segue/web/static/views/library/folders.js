// The folders, and scanning them.

import { call, get } from "../../api.js";
import { announce } from "../../changes.js";
import { $, count, drawEach, make } from "../../dom.js";
import { outcome, poll, scan, status } from "../../status.js";
import { follow } from "./following.js";
import { removeFolder } from "./removing.js";

const forms = document.querySelectorAll(".add-folder");

follow("folders", (folders) => {
  $("rescan").disabled = !folders.length;
  // Rows are kept, since a scan changes their counts between a press and its click.
  const rows = drawEach($("folders"), folders, newRow, ({ uri }) => uri);
  rows.forEach((row, i) => describe(row, folders[i]));
});

function newRow(folder) {
  const onclick = () => removeFolder(folder);
  const text = make("div", {}, make("b", {}, folder.path), make("p.quiet"), make("p.problem"));
  const remove = make("button", { onclick, ariaLabel: `Remove ${folder.path}` }, "Remove");
  return make("li", {}, text, remove);
}

function describe(row, { tracks, missing, problem }) {
  const lost = missing ? `, ${missing.toLocaleString()} missing` : "";
  row.querySelector(".quiet").textContent =
    tracks || missing ? `${count(tracks, "track")}${lost}` : "No tracks yet";
  row.querySelector(".problem").textContent = problem ? `This folder ${problem}` : "";
}

for (const form of forms) {
  form.onsubmit = async (event) => {
    event.preventDefault();
    await scan({ paths: [form.elements.path.value] });
    form.reset();
    announce("library");
  };
}

async function suggestFolder() {
  const { folders, music_folder: usual } = await get("library");
  for (const form of forms) if (!folders.length && usual) form.elements.path.value ||= usual;
}

status.addEventListener("change", () => {
  const { running, ended } = status.scan;
  $("rescan").hidden = running;
  $("stop-scan").hidden = !running;
  $("last-scan").hidden = running || !ended;
  $("last-scan").textContent = `Last scan: ${outcome(status.scan).replace(": see Library", "")}`;
  if (!status.tracks && !running) suggestFolder();
});
$("rescan").onclick = () => scan({});
$("stop-scan").onclick = () => call("DELETE", "scan").then(poll);
