// Which items are listed, and which one is on show.
//
// What is on show is a copy, taken when the reviewer came to it. Other people's decisions and
// rebuilds are shown beside it, and never change it or move the page.

import { byId, notice } from "./dom.js";
import { isEditing } from "./editor.js";
import { choices, choose, isFiltered, narrow, showPickers } from "./filters.js";
import { showHeader } from "./header.js";
import { showList } from "./list.js";
import { showCard, showOutdated, showVerdicts } from "./panel.js";
import * as stage from "./stage.js";
import { isOpen, stateOf, store, sync, videoOf } from "./store.js";

const PAINT_MS = 60;
const PAUSE_MS = 1000;
const FETCHED_AHEAD = 3;
const CANDIDATES = 12;

export const queue = { table: null, seen: null, outdated: false, onAdopt: null };

let items = [];
let staged = null;
let aheadTimer;
let pickersTimer;
let pickersBasis = [];

const live = () => store.items.get(queue.seen?.handle);
const placeKey = () => `place/${store.study.name}/${store.study.reviewer}`;

function listItems() {
  const all = store.ordered.filter((item) => item.table === queue.table);
  const [shown, passing] = [live(), isFiltered() && new Set(narrow(all))];
  items = passing ? all.filter((item) => item === shown || passing.has(item)) : all;
  return all;
}

/** Going through every item's labels is slow, so after a mere decision it waits for a pause. */
function offerPickers(all) {
  const basis = [store.ordered, queue.table, choices()];
  const same = basis.every((part, index) => part === pickersBasis[index]);
  pickersBasis = basis;
  clearTimeout(pickersTimer);
  if (same) pickersTimer = setTimeout(showPickers, PAUSE_MS, all);
  else showPickers(all);
}

/** Whether an item is still to be done: reviewed, or in the list of conflicts, resolved. */
const isDue = (item) => (choices().state === "conflict" ? stateOf(item) === "conflict" : isOpen(item));
const isFree = (item) => isDue(item) && !store.taken[item.handle];

/** The items left to review, from the one after that on show. */
function coming() {
  const at = items.indexOf(live());
  return items.slice(at + 1).concat(items.slice(0, Math.max(at, 0))).filter(isDue);
}

store.wanted = () =>
  [live(), ...coming().slice(0, CANDIDATES)]
    .filter((item) => item && isOpen(item))
    .map((item) => item.handle);

/** Draw the page again, on the same item. */
export function refresh() {
  offerPickers(listItems());
  if (!queue.seen && items.length && !isEditing()) return show(first());
  const { seen, table } = queue;
  showList(items, seen?.handle, pickItem);
  showHeader(table, pickTable);
  const at = items.indexOf(live());
  byId("position").textContent = at < 0 ? "" : `${at + 1} of ${items.length}`;
  byId("previous").disabled = at <= 0;
  byId("next").disabled = at + 1 >= items.length;
  queue.outdated = showOutdated(seen, live());
  showVerdicts(!queue.outdated && seen, queue.onAdopt);
  for (const id of ["accept", "reject", "edit"]) byId(id).disabled = !seen || queue.outdated;
  document.body.classList.toggle("empty", !seen);
  notice("empty", seen ? null : isFiltered() ? "Nothing matches the filter." : "Nothing here yet.");
  if (seen) showCard(seen);
}

/** Go to an item. `copy` is an earlier sight of it, to set beside what it has become. */
export function show(item, copy = item) {
  queue.seen = copy ? { ...copy } : null;
  refresh();
  const evidence = item && JSON.stringify([item.handle, copy.fields]);
  if (item && staged !== evidence && videoOf(copy)) stage.show(queue.seen);
  staged = evidence;
  clearTimeout(aheadTimer);
  aheadTimer = setTimeout(afterPainting, PAINT_MS);
}

/** Keep the place, and fetch the frames to come. Either would compete with painting this one. */
function afterPainting() {
  const place = new URLSearchParams({ ...choices(), table: queue.table, item: queue.seen?.handle ?? "" });
  history.replaceState(null, "", `#${place}`);
  localStorage.setItem(placeKey(), place);
  const next = items[items.indexOf(live()) + 1];
  [next, ...coming().slice(0, CANDIDATES).filter(isFree).slice(0, FETCHED_AHEAD)].filter(Boolean).forEach(stage.fetchAhead);
}

/** Show a video that no item is about, until the next item is shown. */
export function browse(video) {
  staged = null;
  stage.show({ video, box: null, fields: {} });
}

export const catchUp = () => show(live() ?? first());

const first = () => items.find(isFree) ?? items.find((item) => !isOpen(item)) ?? items[0];

function pickItem(handle) {
  document.body.classList.remove("listing");
  show(store.items.get(handle));
  claim();
}

/** Hold the item that the reviewer has gone to now, and not at the next poll. */
function claim() {
  sync().then(({ changed }) => changed && refresh(), () => {});
}

export function pickTable(name = queue.table) {
  Object.assign(queue, { table: name, seen: null });
  listItems();
  show(first());
  claim();
}

/** List the conflicts, starting with this kind of item if it has any. */
export function listConflicts() {
  const tables = store.ordered.filter((item) => stateOf(item) === "conflict").map(({ table }) => table);
  choose({ state: "conflict" });
  pickTable(tables.includes(queue.table) ? queue.table : tables[0]);
}

export function step(by) {
  const item = items[items.indexOf(live()) + by];
  if (item) show(item);
}

/** Go to an item, even if it is of another kind or the filter hides it. */
export function reveal(handle, copy) {
  const item = store.items.get(handle);
  queue.table = item?.table ?? queue.table;
  if (item) show(item, copy);
  else catchUp();
}

/** Go to the next item that nobody has. Returns what to say if there is none. */
export function advance() {
  listItems();
  const left = coming();
  const next = left.find(isFree);
  show(next ?? live() ?? first());
  if (next) return "";
  const holders = new Set(left.map((item) => store.taken[item.handle]));
  return left.length ? `The rest are with ${[...holders].join(" and ")}.` : "Everything in this list is reviewed.";
}

/** Open the page where the address says, or where this reviewer left off. */
export async function resume() {
  await sync();
  const saved = location.hash.slice(1) || localStorage.getItem(placeKey());
  const { table, item, ...filters } = Object.fromEntries(new URLSearchParams(saved ?? ""));
  const names = Object.keys(store.study.forms);
  const filled = names.find((name) => store.ordered.some((one) => one.table === name));
  queue.table = names.includes(table) ? table : (filled ?? names[0]);
  choose(filters);
  const left = store.items.get(item);
  queue.seen = left?.table === queue.table ? left : null;
  listItems();
  // Two who start together must learn who got what before either is shown anything.
  await sync();
  show(live() ?? first());
}
