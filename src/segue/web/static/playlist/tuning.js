// The builder's fine tuning: what counts as similar, and which rules hold.

import { $, capitalised, make, setSlider } from "../dom.js";

const fields = $("builder").elements;
const SWITCHES = ["stay_in_genre", "keep_copies"];
const sliders = () => [...$("facets").querySelectorAll("input")];
let methods = {};
let ownRules = true;

/** `available` has the facets of each method, the library's default first. */
export function offerMethods(available) {
  const [names, before] = [Object.keys(available), Object.keys(methods)];
  methods = available;
  if (String(names) === String(before)) return;
  fields.method.replaceChildren(...names.map((name) => make("option", {}, name)));
  fields.method.parentElement.hidden = names.length < 2;
  showFacets();
}

export function readTuning() {
  const weighted = sliders().filter((slider) => slider.valueAsNumber !== 1);
  const filters = Object.fromEntries(SWITCHES.map((name) => [name, fields[name].checked]));
  filters.rules = !fields.no_rules.checked && ownRules;
  if (fields.spacing.value) filters.spacing = fields.spacing.valueAsNumber;
  return {
    method: fields.method.selectedIndex > 0 ? fields.method.value : null,
    weights: Object.fromEntries(weighted.map((slider) => [slider.name, slider.valueAsNumber])),
    variety: fields.variety.disabled ? 0 : fields.variety.valueAsNumber,
    filters,
  };
}

export function writeTuning({ method, weights, variety = 0, filters }) {
  const before = fields.method.value;
  fields.method.selectedIndex = Math.max(0, Object.keys(methods).indexOf(method));
  if (fields.method.value !== before) showFacets();
  for (const slider of sliders()) {
    const weight = weights?.[slider.name] ?? 1;
    slider.max = Math.max(3, weight);
    setWeight(slider, weight);
  }
  setSlider(fields.variety, variety);
  fields.spacing.value = filters.spacing ?? "";
  for (const name of SWITCHES) fields[name].checked = Boolean(filters[name]);
  fields.no_rules.checked = filters.rules === false;
  ownRules = filters.rules || true;
}

/** Return a few words on each setting that is not as usual. */
export function tuningFacts() {
  const { method, weights, variety, filters } = readTuning();
  const ticked = $("tuning").querySelectorAll("label:has(input:checked)");
  return [
    ...Object.entries(weights).map(([name, weight]) => `${capitalised(name)} ×${weight}`),
    variety > 0 && `Variety: ${variety}`,
    "spacing" in filters && `Spacing: ${filters.spacing}`,
    method && `Method: ${method}`,
    ...[...ticked].map((label) => label.textContent),
    typeof filters.rules === "string" && `Rules: ${filters.rules}`,
  ];
}

function showFacets() {
  const facets = methods[fields.method.value] ?? [];
  const labels = (facets.length > 1 ? facets : []).map((name) => {
    const slider = make("input", { type: "range", name, min: 0, max: 3, step: 0.25 });
    const amount = make("span.amount", { ariaHidden: true });
    const label = make("label", {}, make("span", {}, capitalised(name), amount), slider);
    slider.oninput = () => setWeight(slider, slider.value);
    setWeight(slider, 1);
    return label;
  });
  $("facets").replaceChildren(...labels);
}

function setWeight(slider, weight) {
  setSlider(slider, weight);
  slider.parentElement.querySelector(".amount").textContent = `×${weight}`;
}

fields.method.onchange = showFacets;
fields.variety.oninput = () => setSlider(fields.variety);
