// The form that says what a playlist should be: reading a request from it, and showing one in it.

import { get } from "../api.js";
import { $, count, make } from "../dom.js";
import { fact, filterFields, offerFilters, writeFilters } from "./filters.js";
import { SongPicker } from "./picker.js";
import { offerMethods, readTuning, tuningFacts, writeTuning } from "./tuning.js";

const USUAL_LENGTH = 20;
const VOICES = ["vocals", "instrumental"];
const LACKS = {
  model: "Voice and Sounds like need the model, which you can install.",
  scan: "Voice and Sounds like need the model, which has not heard your music yet.",
};

export const form = $("builder");
const fields = form.elements;
export const seeds = new SongPicker($("pick-seeds"), "Start from", { placeholder: "Any song" });
export const last = new SongPicker($("pick-last"), "Travel to", {
  placeholder: "A song, for a path",
  single: true,
});
const unlike = new SongPicker($("pick-unlike"), "Stay away from", { placeholder: "Find a song" });
const pickers = () =>
  [seeds, last, unlike, ...[...filterFields.values()].map(({ picker }) => picker)].filter(Boolean);
const values = (picker) => picker.chips.map(({ value }) => value);
/** Only the command line can set it. */
let randomSeed;

/** Fit the form to what the library can do now. */
export async function prepare() {
  const [filters, methods] = await Promise.all([get("filters"), get("methods")]);
  offerFilters(filters);
  offerMethods(methods);
  const { lacks } = filters.vocals;
  fields.voice.disabled = Boolean(lacks) && !fields.voice.value;
  $("needs-model").hidden = !lacks;
  $("needs-model").firstChild.textContent = LACKS[lacks];
}

export function read() {
  const { filters, ...tuning } = readTuning();
  for (const [name, field] of filterFields) filters[name] = field.read();
  if (fields.voice.value) filters[fields.voice.value] = true;
  return {
    ...tuning,
    seeds: [...values(seeds), ...values(last)],
    unlike: values(unlike),
    [fields.unit.value]: fields.amount.valueAsNumber,
    order: fields.order.value,
    random_seed: randomSeed,
    filters,
  };
}

export function write({ request, titles }) {
  const { seeds: given = [], unlike: avoided = [], order = "flow", filters = {} } = request;
  const chip = (value) => {
    if (Array.isArray(value)) return { value, text: count(value.length, "song") };
    const text = typeof value === "string" ? value : titles[value];
    return { value, text: text ?? "A forgotten song" };
  };
  const chips = given.map(chip);
  last.set(order === "path" ? chips.splice(-1) : []);
  seeds.set(chips);
  unlike.set(avoided.map(chip));
  fields.unit.value = request.minutes ? "minutes" : "n";
  fields.amount.value = request.minutes ?? request.n ?? USUAL_LENGTH;
  fields.order.value = order;
  fields.voice.value = VOICES.find((name) => filters[name]) ?? "";
  fields.voice.disabled &&= !fields.voice.value;
  randomSeed = request.random_seed;
  writeFilters(filters);
  writeTuning({ ...request, filters });
  fit();
}

export function clearTyped() {
  for (const picker of pickers()) picker.clearTyped();
}

/** Take in what was typed but not chosen, and throw if the form cannot be sent as it is. */
export async function settle({ interrupt }) {
  for (const picker of pickers()) if (interrupt || !picker.isInUse) await picker.settle();
  fit();
  if (!seeds.chips.length && (last.chips.length || fields.stay_in_genre.checked)) {
    const what = last.chips.length ? "A path" : "Staying in the seed's genre";
    throw new Error(`${what} needs a song under Start from.`);
  }
  const invalid = form.querySelector(":invalid");
  if (invalid) {
    const name = invalid.closest("label").firstChild.textContent.trim();
    throw new Error(`${name}: ${invalid.validationMessage}`);
  }
}

/** A path has an order of its own, and leaves nothing to chance. */
export function fit() {
  const isPath = last.chips.length > 0;
  fields.order.disabled = fields.variety.disabled = isPath;
  if (isPath || fields.order.value === "path") fields.order.value = isPath ? "path" : "flow";
  fields.amount.step = fields.unit.value === "n" ? 1 : "any";
  $("make").textContent = isPath ? "Make path" : "Make playlist";
  $("radio-from-form").disabled = isPath;
  summarise();
}

/** A section that is closed still shows all that is set in it. */
function summarise() {
  const chosen = (select) => select.selectedOptions[0].text;
  const songs = ({ label, chips, typed }) =>
    fact(label, [...chips.map(({ text }) => text), typed]);
  const facts = [
    ...[seeds, last, unlike].map((picker) => [picker.root, songs(picker)]),
    [fields.unit, `${fields.amount.value} ${chosen(fields.unit)}`],
    [fields.order, !["flow", "path"].includes(fields.order.value) && chosen(fields.order)],
    [fields.voice, fields.voice.value && chosen(fields.voice)],
    ...[...filterFields.values()].map((field) => [field.root, field.text()]),
    ...tuningFacts().map((text) => [$("facets"), text]),
  ];
  for (const section of form.querySelectorAll("details")) {
    const own = facts.filter(([element, text]) => text && section.contains(element));
    const tags = own.map(([, text]) => make("span", { dir: "auto" }, text));
    section.querySelector(".facts").replaceChildren(...tags);
  }
}

export function showProblem(text) {
  $("builder-problem").hidden = !text;
  $("builder-problem").firstElementChild.textContent = text;
}

form.addEventListener("change", fit);
