// The review page: what each action does.

import { byId, toast } from "./dom.js";
import { closeEditor, followFrame, isEditing, offerVideos, openEditor } from "./editor.js";
import { onFilter } from "./filters.js";
import { bindKeys } from "./keys.js";
import { scrollToMarked } from "./list.js";
import { advance, browse, catchUp, pickTable, queue, refresh, resume, reveal, step } from "./queue.js";
import * as stage from "./stage.js";
import { decide, nameOf, store, sync } from "./store.js";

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

/** Move on at once, and come back if the server turns the decision down. */
async function judge(action, state) {
  const { seen } = queue;
  const { handle } = seen;
  const item = store.items.get(handle);
  item.pending = state;
  toast(`${state === "accepted" ? "Accepted" : "Rejected"} ${quoted(seen)}. ${advance()}`);
  const failure = await decide(() => ({ action, handle, version: versionOf(seen) })).then(
    () => null,
    (error) => error,
  );
  if (item.pending === state) delete item.pending;
  if (!failure) return queue.seen?.handle === handle ? catchUp() : refresh();
  await sync().catch(() => {});
  toast(`Not saved: ${quoted(seen)}. ${failure.message}`, "failed");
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
    toast(`${action === "edit" ? "Corrected to" : "Accepted"} ${quoted(store.items.get(handle))}. ${advance()}`);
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
    const other = now?.reviewer && now.reviewer !== store.study.reviewer;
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
  { keys: ["a"], help: "Accept", act: deciding(() => judge("keep", "accepted")) },
  { keys: ["r"], help: "Reject", act: deciding(() => judge("reject", "rejected")) },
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
    help: "Next place or value; with Shift, the previous",
    act: onFrame((event) => stage.stepPlace(event.shiftKey ? -1 : 1)),
  },
  { keys: ["0"], help: "Return to the evidence", act: onFrame(stage.showEvidence) },
  {
    keys: [..."123456789"],
    caps: ["1", "2", "…"],
    help: "The kinds of item, as listed at the top",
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
