// Telling and asking.

import { $, make } from "./dom.js";
import { inUse, markPlace } from "./focus.js";

let hiding;

export function tell(text) {
  $("toast").textContent = text;
  clearTimeout(hiding);
  hiding = setTimeout(() => $("toast").replaceChildren(), 2500 + 50 * text.length);
}

/**
 * Resolve to null if the user declines, and otherwise to their edit of `text`, or true.
 * `act` is given that answer first, as in `converse`. If it is `final`, Enter alone declines.
 */
export async function ask(question, verb, { text, longest = 100, note = "", final, act } = {}) {
  if ($("question").open) return null;
  const typing = text !== undefined;
  const answer = () => (typing ? $("answer").value : true);
  $("question-title").textContent = question;
  $("question-note").textContent = note;
  $("agree").textContent = verb;
  $("answer").maxLength = longest;
  Object.assign($("answer"), { hidden: !typing, required: typing, value: text ?? "" });
  const agreed = converse($("question"), () => act?.(answer()));
  if (typing) $("answer").select();
  if (final) $("question").querySelector(".cancel").focus();
  return (await agreed) ? answer() : null;
}

/**
 * Show a dialog until `act` has succeeded with its form, and resolve to true; or to false if the
 * user declines. If `act` fails, the dialog says why and keeps what was typed.
 */
export function converse(dialog, act) {
  const form = dialog.querySelector("form");
  const problem = make("p.problem", { role: "alert" });
  const returnFocus = markPlace(inUse());
  let acting = null;

  async function attempt() {
    problem.textContent = "";
    form.ariaBusy = true;
    try {
      await act(form);
      return true;
    } catch (error) {
      if (dialog.open) problem.textContent = error.message;
      else tell(error.message);
      return false;
    } finally {
      form.ariaBusy = null;
    }
  }

  form.onsubmit = async (event) => {
    event.preventDefault();
    if (acting) return;
    acting = attempt();
    if (!(await acting)) acting = null;
    else if (problem.isConnected) dialog.close();
  };
  form.querySelector(".cancel").onclick = () => dialog.close();
  form.querySelector(":scope > .buttons").before(problem);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      problem.remove();
      returnFocus();
      resolve(acting ?? false); // Closing the dialog cannot call back a request that has gone out.
    };
  });
}
