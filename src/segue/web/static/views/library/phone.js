// Letting a phone in, and the QR code that signs it in.

import { call, post } from "../../api.js";
import { announce } from "../../changes.js";
import { $, make } from "../../dom.js";
import { ask, converse } from "../../messages.js";
import { follow } from "./following.js";

const RENEW_MILLISECONDS = 60_000; // A code's ticket lasts twice as long.
let reach;

const chosen = () => reach.networks.find(({ host }) => host === $("network").value);

follow("phone", (news) => {
  reach = news;
  const { networks } = reach;
  const wanted = networks.find(({ host }) => host === $("network").value);
  const option = (each) => make("option", { value: each.host }, `${each.host} (${each.interface})`);
  $("network").replaceChildren(...networks.map(option));
  $("network").value = (wanted ?? networks.find(({ port }) => port) ?? networks[0])?.host ?? "";
  $("network-choice").hidden = networks.length < 2;
  draw();
});

function draw() {
  const network = chosen();
  $("phone-state").textContent = described();
  $("let-in").hidden = !network || Boolean(network.port);
  $("show-code").hidden = !network?.port;
  $("shut-out").hidden = !reach.opened;
}

function described() {
  const open = reach.networks.filter(({ port }) => port).map(({ host, port }) => `${host}:${port}`);
  if (open.length) return `Devices that have signed in can use Segue at ${open.join(" and ")}.`;
  if (!reach.networks.length) return "This computer is on no network that a phone could join.";
  return "Only this computer can use Segue now. You can let in a phone on the same network.";
}

async function showCode() {
  const { host } = chosen();
  const renew = async () => paint(await post("phone/codes", { host }));
  await renew();
  const timer = setInterval(() => renew().catch(() => $("code-dialog").close()), RENEW_MILLISECONDS);
  await converse($("code-dialog"), () => {});
  clearInterval(timer);
}

/** It is black on white in any theme, since not every camera reads the reverse. */
function paint({ link, rows }) {
  const canvas = Object.assign($("code"), { width: rows.length, height: rows.length });
  const pen = canvas.getContext("2d");
  for (const [y, row] of rows.entries()) {
    for (const [x, isDark] of row.entries()) {
      pen.fillStyle = isDark ? "black" : "white";
      pen.fillRect(x, y, 1, 1);
    }
  }
  $("code-address").textContent = new URL(link).host;
}

$("network").onchange = draw;
$("show-code").onclick = showCode;
$("shut-out").onclick = () => call("DELETE", "phone").then(() => announce("library"));
$("let-in").onclick = async () => {
  const { host } = chosen();
  const note =
    `Segue will also answer at ${host}, until you stop that or Segue quits. Only a device that ` +
    "has scanned a code gets in, and it can then do all that you can here.\n\n" +
    "The connection is not encrypted, so do this only on a network that you trust, such as your home's.";
  const act = () => call("PUT", "phone", { host });
  if (!(await ask("Open Segue to this network?", "Let a phone in", { note, act }))) return;
  announce("library");
  await showCode();
};
