// The study as the page knows it, kept in step with the server.

import { post } from "./api.js";

export const store = {
  study: null,
  items: new Map(),
  ordered: [],
  /** Who else has an item open, by its handle. */
  taken: {},
  unsaved: 0,
  /** The handles to hold for this reviewer, best first. Every request renews the hold. */
  wanted: () => [],
};

let cursor = "";
let last = Promise.resolve();

function byPlace(one, other) {
  const at = one.place.findIndex((part, index) => part !== other.place[index]);
  return at < 0 ? 0 : one.place[at] < other.place[at] ? -1 : 1;
}

function absorb(update) {
  cursor = update.cursor;
  let reorder = update.removed.length > 0;
  if (update.study) {
    Object.assign(store, { study: update.study, items: new Map() });
    reorder = true;
  }
  for (const handle of update.removed) store.items.delete(handle);
  for (const item of update.items) {
    const known = store.items.get(item.handle);
    if (known) Object.assign(known, item);
    else store.items.set(item.handle, item);
    reorder ||= !known;
  }
  if (reorder) store.ordered = [...store.items.values()].sort(byPlace);
  const handedOver = JSON.stringify(store.taken) !== JSON.stringify(update.taken);
  store.taken = update.taken;
  return { ...update, changed: reorder || handedOver || update.items.length > 0 };
}

/** Requests go one at a time, so that an undo follows the decision that it undoes. */
function inTurn(path, makeBody) {
  const result = last.then(() => post(path, { ...makeBody(), cursor, wanted: store.wanted() })).then(absorb);
  last = result.catch(() => {});
  return result;
}

export const sync = () => inTurn("claims", () => ({}));

/** Send an order. `makeOrder` runs at its turn, when earlier orders have been answered. */
export async function decide(makeOrder) {
  store.unsaved += 1;
  try {
    return await inTurn("decisions", makeOrder);
  } finally {
    store.unsaved -= 1;
  }
}

/** An item is never called accepted or rejected until the server has stored that. */
export const stateOf = (item) => (item.pending ? "saving" : item.state);

export const isSettled = (item) => !["unreviewed", "saving", "conflict"].includes(stateOf(item));

export const isOpen = (item) => stateOf(item) === "unreviewed";

export const formOf = (item) => store.study.forms[item.table];

/** The label and the meaning of a question's kind, or of its text's role. */
export const termOf = (prefix, value) => store.study.tagTerms[`${prefix}:${value}`];
export const videoOf = (item) => store.study.videos[item.video];

/** What stands for an item in the list and in messages. */
export const nameOf = (item) => [item.fields[formOf(item).truth]].flat().join(" · ") || "(no text)";
