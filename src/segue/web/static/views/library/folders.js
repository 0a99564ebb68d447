// The folders, and scanning them.

import { call, get } from "../../api.js";
import { announce } from "../../changes.js";
import { $, arrange, count, make } from "../../dom.js";
import { outcome, poll, scan, status } from "../../status.js";
import { follow } from "./following.js";
import { removeFolder } from "./removing.js";

const forms = document.querySelectorAll(".add-folder");

follow("folders", (folders) => {
  $("rescan").disabled = !folders.length;
  // Rows are kept, since a scan changes their counts between a press and its click.
  const rows = new Map([...$("folders").children].map((row) => [row.dataset.uri, row]));
  const drawn = folders.map((folder) => filled(rows.get(folder.uri) ?? newRow(folder), folder));
  arrange($("folders"), drawn);
});

function newRow(folder) {
  const onclick = () => removeFolder(folder);
  const text = make("div", {}, make("b", {}, folder.path), make("p.quiet"), make("p.problem"));
  const remove = make("button", { onclick, ariaLabel: `Remove ${folder.path}` }, "Remove");
  const row = make("li", {}, text, remove);
  row.dataset.uri = folder.uri;
  return row;
}

function filled(row, { tracks, missing, problem }) {
  const lost = missing ? `, ${missing.toLocaleString()} missing` : "";
  row.querySelector(".quiet").textContent =
    tracks || missing ? `${count(tracks, "track")}${lost}` : "No tracks yet";
  row.querySelector(".problem").textContent = problem ? `This folder ${problem}` : "";
  return row;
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
