// The pickers and the search box, which narrow the list.

import { byId, element } from "./dom.js";
import { isSettled, stateOf, store, termOf, videoOf } from "./store.js";

/** The values that each picker finds in an item. */
const PICKERS = {
  state: (item) => [stateOf(item), isSettled(item) && "reviewed", item.doubt && "doubtful", item.double && "double"],
  domain: (item) => [videoOf(item).domain],
  video: (item) => [videoOf(item).id],
  kind: (item) => [item.kind],
  role: (item) => [item.role],
  tag: (item) => item.fields.tags ?? [],
  generator: (item) => [item.generator],
  reviewer: (item) => (item.conflict.length ? item.conflict : [item]).map(({ reviewer }) => reviewer),
};
const STATES = ["unreviewed", "reviewed", "accepted", "edited", "rejected", "added", "conflict", "doubtful", "double"];

let chosen = {};
let offered = "";

export const choices = () => chosen;

export const isFiltered = () => Object.keys(chosen).length > 0;

export function choose(values) {
  const known = ([name, value]) => value && (name === "words" || Object.hasOwn(PICKERS, name));
  chosen = Object.fromEntries(Object.entries(values).filter(known));
  if (byId("filter").value !== (chosen.words ?? "")) byId("filter").value = chosen.words ?? "";
}

/** The items that the filters let through. Those named in `ignored` are left out of it. */
export function narrow(items, ignored = []) {
  if (!isFiltered()) return items;
  const { words = "", ...picked } = chosen;
  const sought = words.toLowerCase().split(/\s+/).filter(Boolean);
  const picks = Object.entries(picked).filter(([name]) => !ignored.includes(name));
  return items.filter((item) => {
    if (!picks.every(([name, value]) => PICKERS[name](item).includes(value))) return false;
    if (!sought.length) return true;
    const texts = Object.values(item.fields).flat().filter((value) => typeof value === "string");
    const text = texts.join("\n").toLowerCase();
    return sought.every((word) => text.includes(word));
  });
}

/** Offer a picker for each thing in which these items differ. */
export function showPickers(items) {
  const lists = Object.entries(PICKERS).flatMap(([name, valuesOf]) => {
    if (name === "state") return [[name, STATES]];
    const values = new Set([...items.flatMap(valuesOf), chosen[name]].filter(Boolean));
    const [only] = values;
    const tells = values.size > 1 || items.some((item) => !valuesOf(item).includes(only));
    return only && (tells || chosen[name]) ? [[name, [...values].sort()]] : [];
  });
  // Replacing a picker would close it under the reviewer's hand.
  if (offered !== (offered = JSON.stringify(lists))) {
    const pickers = lists.map(([name, values]) => {
      const options = values.map((value) => new Option(termOf(name, value)?.[0] ?? value, value));
      return element("select", { name, ariaLabel: name }, new Option(`Any ${name}`, ""), ...options);
    });
    byId("pickers").replaceChildren(...pickers);
  }
  for (const picker of byId("pickers").children) {
    if (picker.value !== (chosen[picker.name] ?? "")) picker.value = chosen[picker.name] ?? "";
    picker.classList.toggle("chosen", picker.name in chosen);
  }
}

export function onFilter(act) {
  byId("filters").onsubmit = (event) => event.preventDefault();
  byId("filters").oninput = () => {
    choose(Object.fromEntries(new FormData(byId("filters"))));
    if (store.study) act();
  };
  // A picker that kept the focus would take the keys that decide.
  byId("pickers").onchange = (event) => event.target.blur();
}
