// A field for each filter. The library says which there are, and here is only how they read.

import { $, make } from "../dom.js";
import { NamePicker } from "./picker.js";

const MOST_NAMED = 4;
const WORDING = {
  genre: { label: "Genres", suggests: true },
  artist: { label: "Artists", suggests: true },
  sounds: { label: "Sounds like", opposite: "Does not sound like", suggests: true },
  folder: { label: "Folders", suggests: true },
  within: { label: "Within", opposite: "Not within" },
  pattern: { label: "Paths with", example: "*remix*" },
  year: { label: "Years", example: "1990s; 2010-" },
  duration: { label: "Track lengths", example: "2:00-8:00" },
  tempo: { label: "Tempo", opposite: "Not this tempo", example: "90-120 bpm" },
  played: { label: "Last played", opposite: "Not played", example: "never, 30d or 1y-" },
  added: { label: "Added", opposite: "Not added", example: "30d or 1y-" },
  vocals: { opposite: "No singing" },
  instrumental: { opposite: "No instrumentals" },
  speech: { label: "Only talk", opposite: "No talk" },
  energy: {
    label: "Energy",
    choices: { "0-0.4": "Calm", "0.3-0.7": "Moderate", "0.6-": "Lively" },
    opposite: "Not this energy",
  },
  rating: {
    label: "Rating",
    choices: { "3-": "3 stars or more", "4-": "4 stars or more", "5-": "5 stars" },
    opposite: "Not this rating",
    opposites: { "-1": "1 star", "-2": "2 stars or fewer" },
  },
};

/** Those that the form has other controls for. */
const ELSEWHERE = /^(stay_in_genre|keep_copies|spacing|rules|vocals|instrumental)$/;

/** Each has a `root`, an `input`, `read()`, `write(value)`, and `text()` for a summary. */
export const filterFields = new Map();
let offered = {};

/** Make the fields that the markup has a place for, and offer the other filters. */
export function offerFilters(filters) {
  offered = filters;
  for (const root of document.querySelectorAll("#builder [data-filter]:empty")) {
    filterFields.set(root.dataset.filter, fieldIn(root, root.dataset.filter));
  }
  for (const [name, field] of filterFields) field.input.disabled = Boolean(filters[name]?.lacks);
  listOthers();
}

export function writeFilters(filters) {
  for (const name of Object.keys(filters)) if (!ELSEWHERE.test(name)) fieldFor(name);
  for (const [name, field] of filterFields) field.write(filters[name]);
}

function fieldFor(name) {
  if (!filterFields.has(name)) {
    const root = make("div");
    $("another-filter").parentElement.before(root);
    filterFields.set(name, fieldIn(root, name));
    listOthers();
  }
  return filterFields.get(name);
}

function listOthers() {
  const options = Object.entries(offered)
    .filter(([name]) => !filterFields.has(name) && !ELSEWHERE.test(name))
    .map(([name, { lacks }]) =>
      make("option", { value: name, disabled: Boolean(lacks) }, wording(name).label),
    );
  $("another-filter").replaceChildren(make("option", { value: "" }, "Choose…"), ...options);
}

function wording(name) {
  const plain = name.replace(/^exclude_/, "");
  const words = WORDING[plain] ?? { label: plain.replaceAll("_", " ") };
  if (plain === name) return words;
  const label = words.opposite ?? `No ${words.label.toLowerCase()}`;
  return { ...words, label, choices: words.opposites ?? words.choices, none: "None" };
}

function fieldIn(root, name) {
  const words = { none: "Any", ...wording(name) };
  const plain = words.choices ? choiceField : textField;
  const kind = offered[name]?.kind === "switch" ? switchField : words.suggests ? namesField : plain;
  root.title = offered[name]?.help ?? "";
  return { root, ...kind(root, words, name) };
}

const parts = (text) => text.split(";").map((part) => part.trim()).filter(Boolean);
const orNothing = (values) => (values.length ? values : undefined);

/** A few words for the summary of a closed section, if any of the texts is set. */
export function fact(label, texts) {
  const set = texts.filter(Boolean);
  const more = set.length > MOST_NAMED ? ` and ${set.length - MOST_NAMED} more` : "";
  return set.length > 0 && `${label}: ${set.slice(0, MOST_NAMED).join(", ")}${more}`;
}

function namesField(root, { label, none }, filter) {
  const picker = new NamePicker(root, label, { filter, placeholder: none });
  return {
    picker,
    input: picker.input,
    read: () => orNothing(picker.chips.map(({ value }) => value)),
    write: (names = []) => picker.set(names.map((name) => picker.chipFor(name))),
    text: () => fact(label, [...picker.chips.map(({ text }) => text), picker.typed]),
  };
}

function textField(root, { label, example }) {
  const placeholder = example ? `e.g. ${example}` : "";
  const input = make("input", { placeholder, autocomplete: "off", maxLength: 1000 });
  root.append(make("label", {}, label, input));
  return {
    input,
    read: () => orNothing(parts(input.value)),
    write: (values = []) => (input.value = values.join("; ")),
    text: () => fact(label, parts(input.value)),
  };
}

/** A list from the command line may have a range that is not among the choices. */
function choiceField(root, { label, none, choices }) {
  const input = make("select");
  root.append(make("label", {}, label, input));
  const write = (values = []) => {
    const own = values.join("; ");
    const all = new Map([["", none], ...Object.entries(choices)]);
    if (!all.has(own)) all.set(own, own);
    input.replaceChildren(...[...all].map(([value, text]) => make("option", { value }, text)));
    input.value = own;
  };
  const text = () => input.value && fact(label, [input.selectedOptions[0].text]);
  write();
  return { input, read: () => orNothing(parts(input.value)), write, text };
}

function switchField(root, { label }) {
  const input = make("input", { type: "checkbox" });
  root.classList.add("checks");
  root.append(make("label", {}, input, label));
  return {
    input,
    read: () => input.checked || undefined,
    write: (isOn = false) => (input.checked = isOn),
    text: () => input.checked && label,
  };
}

$("another-filter").onchange = ({ target }) => {
  fieldFor(target.value).input.focus();
};
