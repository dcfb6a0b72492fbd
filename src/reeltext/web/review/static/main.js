// The review page: what each action does.

import { byId, clock, toast } from "./dom.js";
import { closeEditor, followFrame, isEditing, offerVideos, openEditor } from "./editor.js";
import { onFilter } from "./filters.js";
import { bindKeys } from "./keys.js";
import { scrollToMarked } from "./list.js";
import { advance, browse, catchUp, listConflicts, pickTable, queue, refresh, resume, reveal, step } from "./queue.js";
import * as stage from "./stage.js";
import { decide, nameOf, store, sync } from "./store.js";
import { nextMomentList, stepMoment } from "./moments.js";

const SYNC_MS = 2000;
const NAME_LENGTH = 40;
/** After the page has gone back by itself, a key this soon was meant for the item before. */
const REACTION_MS = 500;
const NOUNS = { accept: "acceptance", reject: "rejection", edit: "edit", add: "addition" };

let wentBackAt = -Infinity;

function quoted(item) {
  const letters = [...nameOf(item)];
  return `“${letters.slice(0, NAME_LENGTH).join("")}${letters.length > NAME_LENGTH ? "…" : ""}”`;
}

/** After one's own unsaved decision, the version to name is the one that it will produce. */
const versionOf = (seen) => (seen.pending ? store.items.get(seen.handle) ?? seen : seen).version;

/** What the server has stored, in words. A second reviewer is not told of the first's verdict. */
function stored(action, seen) {
  const now = store.items.get(seen.handle) ?? seen;
  if (action !== "edit") return `${action === "reject" ? "Rejected" : "Accepted"} ${quoted(seen)}.`;
  if (now.conflict.length) return `Saved your edit of ${quoted(seen)}.`;
  const moved = now.fields.time != null && now.fields.time !== seen.fields.time;
  return `Corrected to ${quoted(now)}${moved ? `, at ${clock(now.fields.time)}` : ""}.`;
}

/** Move on at once, say so when the decision is stored, and come back if it is not. */
async function judge(order) {
  const { seen } = queue;
  const { handle } = seen;
  const item = store.items.get(handle);
  item.pending = order;
  const rest = advance();
  const outcome = await decide(() => ({ ...order, handle, version: versionOf(seen) })).catch((error) => error);
  if (item.pending === order) delete item.pending;
  if (!(outcome instanceof Error)) {
    toast(`${stored(outcome.action, seen)} ${rest}`);
    return queue.seen?.handle === handle ? catchUp() : refresh();
  }
  await sync().catch(() => {});
  toast(`Not saved: ${quoted(seen)}. ${outcome.message}`, "failed");
  if (isEditing()) return;
  reveal(handle, { ...seen, pending: undefined });
  wentBackAt = performance.now();
}

function edit() {
  let { seen } = queue;
  const { handle } = seen;
  const save = async (fields) => {
    const order = () => ({ action: "keep", handle, version: versionOf(seen), fields });
    const { action } = await decide(order).catch(async (error) => {
      await sync();
      refresh();
      const now = store.items.get(handle);
      if (!now || now.version === versionOf(seen)) throw error;
      seen = { ...now };
      throw new Error(`${error.message} Save again to put your changes over it.`);
    });
    closeEditor();
    toast(`${stored(action, seen)} ${advance()}`);
  };
  openEditor(queue.table, seen.fields, { isNew: false, save });
}

function add() {
  const { table, seen } = queue;
  offerVideos(seen?.video, browse);
  if (!seen) browse(byId("video").value);
  const save = async (fields) => {
    const video = byId("video").value;
    const { handle } = await decide(() => ({ action: "add", table, video, fields }));
    closeEditor();
    toast(`Added ${quoted(store.items.get(handle))}.`);
    reveal(handle);
  };
  openEditor(table, { time: stage.shownTime() }, { isNew: true, save });
}

async function undo() {
  let before;
  try {
    const { handle, action } = await decide(() => {
      before = new Map(store.items);
      return { action: "undo" };
    });
    const now = store.items.get(handle);
    const other = now?.reviewer && !now.conflict.length && now.reviewer !== store.study.reviewer;
    const holds = other ? ` It stays ${now.state} by ${now.reviewer}.` : "";
    toast(`Undid your ${NOUNS[action]} of ${quoted(now ?? before.get(handle))}.${holds}`);
    if (!isEditing()) reveal(handle);
  } catch (error) {
    toast(error.message, "failed");
  }
}

async function follow() {
  try {
    if (!queue.table) await resume();
    else if ((await sync()).changed) refresh();
  } catch (error) {
    toast(error.message, "failed");
  }
  setTimeout(follow, SYNC_MS);
}

function toggleList(shown) {
  document.body.classList.toggle("listing", shown);
  scrollToMarked();
}

const deciding = (act) => () => {
  if (queue.outdated) toast("This item has changed. Move on, or show it as it is now.", "failed");
  else if (queue.seen && performance.now() - wentBackAt > REACTION_MS) act();
};
const onFrame = (act) => (event) => (queue.seen || isEditing()) && act(event);
const nudge = (sign) => onFrame((event) => stage.seek(stage.shownTime() + sign * (event.shiftKey ? 10 : 1)));

bindKeys([
  { keys: ["a"], help: "Accept", act: deciding(() => judge({ action: "keep" })) },
  { keys: ["r"], help: "Reject", act: deciding(() => judge({ action: "reject" })) },
  { keys: ["e"], help: "Edit", act: deciding(edit) },
  { keys: ["n"], help: "Add an item at the frame on show", act: add },
  { keys: ["u"], help: "Undo your latest decision", act: undo },
  { keys: ["j", "ArrowDown"], help: "Next item", act: () => step(1), repeats: true },
  { keys: ["k", "ArrowUp"], help: "Previous item", act: () => step(-1), repeats: true },
  { keys: ["m"], help: "Move on to the next item that nobody has", act: () => toast(advance()) },
  { keys: ["c"], help: "Show a changed item as it is now", act: catchUp },
  { keys: ["f"], help: "Enlarge the frame; click it to magnify", act: onFrame(() => stage.enlarge()) },
  { keys: [" "], help: "Play the seconds around the frame", act: onFrame(stage.togglePlay) },
  { keys: ["ArrowLeft"], help: "Back 1 s; with Shift, 10", act: nudge(-1), repeats: true },
  { keys: ["ArrowRight"], help: "On 1 s; with Shift, 10", act: nudge(1), repeats: true },
  {
    keys: ["p"],
    help: "Next moment in the list under the frame; with Shift, the previous",
    act: onFrame((event) => stepMoment(event.shiftKey ? -1 : 1)),
  },
  { keys: ["t"], help: "Next list of moments", act: onFrame(nextMomentList) },
  { keys: ["x"], help: "List the conflicts", act: listConflicts },
  { keys: ["0"], help: "Return to the evidence", act: onFrame(stage.showEvidence) },
  {
    keys: [..."123456789"],
    caps: ["1", "2", "…"],
    help: "The types of item, as listed at the top",
    act: (_event, key) => byId("tabs").children[key - 1]?.click(),
  },
  { keys: ["l"], help: "Show or hide the list, in a small window", act: () => toggleList() },
  {
    keys: ["/"],
    help: "Find words",
    act: () => {
      toggleList(true);
      byId("filter").select();
    },
  },
  { keys: ["?"], help: "These keys", act: () => byId("help").showModal() },
]);
queue.onAdopt = (verdict) => deciding(() => judge({ action: "adopt", verdict }))();
onFilter(pickTable);
stage.onMove(followFrame);
byId("cancel").onclick = () => {
  closeEditor();
  if (queue.seen) reveal(queue.seen.handle, queue.seen);
};
window.onbeforeunload = (event) => {
  if (store.unsaved || isEditing()) event.preventDefault();
};
follow();
