// The form that asks for a playlist or a path.

import { get, latestOnly, post } from "../api.js";
import { $, capitalised, make, setSlider } from "../dom.js";
import { draft, setDraft } from "./draft.js";
import { Picker } from "./picker.js";

const FILTERS = {
  genre: ["genres", "jazz; soul"],
  artist: ["artists", ""],
  year: ["years", "1990s; 2010-"],
  duration: ["lengths", "2:00-8:00"],
  folder: ["folders", "~/Music/Live"],
  pattern: ["paths with", "*remix*"],
};

const form = $("builder");
const fields = form.elements;
const latest = latestOnly();
const onchange = () => changed();
const seeds = new Picker($("pick-seeds"), "Start from", { onchange });
const last = new Picker($("pick-last"), "Travel to, for a path", { single: true, onchange });
const unlike = new Picker($("pick-unlike"), "Stay away from", { onchange });
let methods = {};
let awaitingEnd = false;

export function buildFrom(track) {
  choose([track], []);
  buildAndShow();
}

/** The first track that is given starts a path, and the second ends it. */
export function travelWith(track) {
  if (awaitingEnd && seeds.tracks.length && !last.tracks.length) {
    choose(seeds.tracks, [track]);
    buildAndShow();
  } else {
    choose([track], []);
    awaitingEnd = true;
    $("builder-problem").textContent = "Now choose the song to travel to.";
    addEventListener("hashchange", () => last.field.focus(), { once: true });
  }
}

export async function show() {
  methods = await get("methods");
  const names = Object.keys(methods);
  if (String(names) === String([...fields.method.options].map((option) => option.value))) return;
  fields.method.replaceChildren(...names.map((name) => make("option", {}, name)));
  fields.method.parentElement.hidden = names.length < 2;
  showFacets();
}

function choose(first, end) {
  seeds.set(first);
  last.set(end);
  awaitingEnd = false;
  fitFields();
  location.hash = "playlist";
}

function showFacets() {
  const facets = methods[fields.method.value] ?? [];
  const sliders = facets.map((name) => {
    const slider = make("input", { type: "range", name, min: 0, max: 3, step: 0.25, value: 1 });
    const amount = make("span.amount", { ariaHidden: true }, "×1");
    slider.oninput = () => (amount.textContent = `×${slider.value}`);
    setSlider(slider);
    return make("label", {}, make("span", {}, capitalised(name), amount), slider);
  });
  $("facets").replaceChildren(...(facets.length > 1 ? sliders : []));
}

function fitFields() {
  const isPath = last.tracks.length > 0;
  for (const field of form.querySelectorAll("[data-not-for-paths]")) field.disabled = isPath;
  if (isPath) fields.unit.value = "n";
  $("make").textContent = isPath ? "Make path" : "Make playlist";
}

/** The list follows the form, unless that would throw away the user's own edits. */
function changed() {
  fitFields();
  if (seeds.tracks.length && !draft.edited && form.checkValidity()) build();
}

function filters() {
  const chosen = {
    spacing: fields.spacing.value ? fields.spacing.valueAsNumber : null,
    stay_in_genre: fields.stay_in_genre.checked,
    keep_copies: fields.keep_copies.checked,
    rules: !fields.no_rules.checked,
  };
  for (const { name, value } of $("filters").querySelectorAll("input")) {
    chosen[name] = value
      .split(";")
      .map((part) => part.trim())
      .filter(Boolean);
  }
  return chosen;
}

function order() {
  const ids = (picker) => picker.tracks.map((track) => track.id);
  const sliders = [...$("facets").querySelectorAll("input")];
  const shared = {
    method: fields.method.value || undefined,
    weights: Object.fromEntries(sliders.map((each) => [each.name, each.valueAsNumber])),
    filters: filters(),
    [fields.unit.value]: fields.amount.valueAsNumber,
  };
  if (!seeds.tracks.length) throw new Error("Choose a song to start from.");
  if (last.tracks.length) {
    if (seeds.tracks.length > 1) throw new Error("A path starts from one song. Remove the others.");
    return post("playlists/path", { ...shared, first: ids(seeds)[0], last: ids(last)[0] });
  }
  return post("playlists/similar", {
    ...shared,
    seeds: ids(seeds),
    unlike: ids(unlike),
    order: fields.order.value,
    variety: fields.variety.valueAsNumber,
    random_seed: Math.floor(Math.random() * 2 ** 16),
  });
}

async function build() {
  $("builder-problem").textContent = "";
  try {
    await latest(order(), setDraft);
  } catch (error) {
    $("builder-problem").textContent = error.message;
  }
}

/** On a phone the form fills the screen, and the list would appear unseen below it. */
async function buildAndShow() {
  await Promise.all([build(), show()]); // The sliders that `show` adds move the list down.
  const problem = $("builder-problem");
  (problem.textContent ? problem : $("built-tracks").firstChild)?.scrollIntoView({ block: "nearest" });
}

for (const [name, [plural, placeholder]] of Object.entries(FILTERS)) {
  $("filters").append(
    make("label", {}, `Only ${plural}`, make("input", { name, placeholder })),
    make("label", {}, `No ${plural}`, make("input", { name: `exclude_${name}` })),
  );
}
fields.method.onchange = showFacets;
form.addEventListener("input", ({ target }) => target.type === "range" && setSlider(target));
form.addEventListener("change", ({ target }) => target.name && changed());
form.onsubmit = (event) => {
  event.preventDefault();
  buildAndShow();
};
