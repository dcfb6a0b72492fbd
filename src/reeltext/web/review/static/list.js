// The list of items. It scrolls through all of them, but only the rows in view exist.

import { byId, element } from "./dom.js";
import { isOpen, nameOf, stateOf, store, videoOf } from "./store.js";

const ROW_PIXELS = 50;
const SPARE_ROWS = 4;
const TIERS = ["Doubtful", "Random sample", "The rest"];

/** Items, and between them the titles of tiers. */
let lines = [];
let marked = null;
let rows = new Map();
let pick = null;

export function showList(items, handle, onPick) {
  pick = onPick;
  lines = [];
  let tier = null;
  for (const item of items) {
    if (tier !== item.place[0]) lines.push(TIERS[(tier = item.place[0])]);
    lines.push(item);
  }
  byId("queue").style.height = `${lines.length * ROW_PIXELS}px`;
  if (marked !== (marked = handle)) scrollToMarked();
  paint();
}

export function scrollToMarked() {
  const scroller = byId("scroller");
  const top = lines.findIndex((line) => line.handle === marked) * ROW_PIXELS;
  const lowest = top + 2 * ROW_PIXELS - scroller.clientHeight;
  scroller.scrollTop = Math.min(Math.max(scroller.scrollTop, lowest), top - ROW_PIXELS);
}

function paint() {
  const { scrollTop, clientHeight } = byId("scroller");
  const from = Math.max(Math.floor(scrollTop / ROW_PIXELS) - SPARE_ROWS, 0);
  const to = Math.ceil((scrollTop + clientHeight) / ROW_PIXELS) + SPARE_ROWS;
  const wanted = new Map();
  lines.slice(from, to).forEach((line, index) => {
    const key = line.handle ? [line.handle, line.version, stateOf(line), holderOf(line)].join() : line;
    const row = rows.get(key) ?? (line.handle ? rowOf(line) : element("li", { className: "tier" }, line));
    Object.assign(row.style, { top: `${(from + index) * ROW_PIXELS}px`, height: `${ROW_PIXELS}px` });
    row.ariaCurrent = String(line.handle === marked);
    wanted.set(key, row);
  });
  for (const [key, row] of rows) if (!wanted.has(key)) row.remove();
  rows = wanted;
  const list = byId("queue");
  [...rows.values()].forEach((row, index) => {
    if (list.children[index] !== row) list.insertBefore(row, list.children[index] ?? null);
  });
}

const holderOf = (item) => isOpen(item) && store.taken[item.handle];

function rowOf(item) {
  const about = holderOf(item) ? `${holderOf(item)} has it open` : item.fields.question;
  return element(
    "li",
    { onclick: () => pick(item.handle) },
    element("i", { className: stateOf(item), title: stateOf(item) }),
    element("b", { dir: "auto" }, nameOf(item)),
    element("span", { dir: "auto" }, about ?? videoOf(item).id),
  );
}

byId("scroller").onscroll = paint;
new ResizeObserver(paint).observe(byId("scroller"));
