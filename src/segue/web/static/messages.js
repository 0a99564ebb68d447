// Telling and asking.

import { $ } from "./dom.js";

let hiding;

export function tell(text) {
  $("toast").textContent = text;
  clearTimeout(hiding);
  hiding = setTimeout(() => $("toast").replaceChildren(), 2500 + 50 * text.length);
}

/** Resolve to null if the user declines, and otherwise to their edit of `text`, or true. */
export function ask(question, verb, text) {
  const [dialog, answer] = [$("question"), $("answer")];
  $("question-title").textContent = question;
  $("agree").textContent = verb;
  Object.assign(answer, { hidden: !text, required: Boolean(text), value: text ?? "" });
  dialog.returnValue = "";
  dialog.showModal();
  answer.select();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue ? answer.value || true : null);
  });
}
