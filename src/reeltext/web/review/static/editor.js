// The form that edits an item or adds another.

import { byId, clock, element, notice, secondsIn } from "./dom.js";
import { isList, linesOf } from "./panel.js";
import { isInVideo, seek, shownTime } from "./stage.js";
import { store } from "./store.js";

export const isEditing = () => !byId("editor").hidden;

const isAdding = () => document.body.classList.contains("adding");

/** Open the form on `values`. `save` gets the fields that changed, or all of a new item's. */
export function openEditor(table, values, { isNew, save }) {
  const { fields, truth } = store.study.forms[table];
  const inputs = fields.map((field) => {
    const defaultValue = linesOf(field, values[field.name]).join("\n");
    const input = element("textarea", { name: field.name, defaultValue, dir: "auto", rows: 1 });
    if (field.kind === "time") input.onfocus = () => input.select();
    // While adding, the frame on show is the item's time, so a second moment must not move it.
    if (field.name === "time" || (field.name === "second_time" && !isNew)) input.onchange = () => showTyped(input.value);
    input.classList.toggle("lines", isList(field) || field.name === truth);
    return input;
  });
  byId("inputs").replaceChildren(...fields.map((field, index) => labelled(field, inputs[index])));
  let saving = false;
  byId("editor").onsubmit = async (event) => {
    event.preventDefault();
    if (saving) return;
    const written = fields.flatMap((field, index) => {
      const { value, defaultValue } = inputs[index];
      if (!isNew && value === defaultValue) return [];
      return [[field.name, isList(field) ? value.split("\n") : value]];
    });
    saving = true;
    await save(Object.fromEntries(written)).catch((error) => notice("problem", error.message));
    saving = false;
  };
  document.body.classList.toggle("adding", isNew);
  toggle(true);
  const first = inputs[isNew ? 0 : fields.findIndex((field) => field.name === truth)];
  first.focus();
  if (!first.value.includes("\n")) first.select();
}

function labelled(field, input) {
  const label = element("label", {}, field.label + (isList(field) ? ", one a line" : ""), input);
  const onclick = () => takeTime(input);
  const taker = field.kind.startsWith("time") && element("button", { type: "button", onclick }, "Use the frame's time");
  return element("div", { className: field.kind }, label, taker);
}

/** A time past the end is left as it was typed, for the server to refuse. */
function showTyped(text) {
  const time = secondsIn(text);
  if (time !== null && isInVideo(time) && text !== clock(shownTime())) seek(time);
}

/** Put the frame's time in a field: by default the focused one, or the first that holds times. */
export function takeTime(
  input = byId("inputs").querySelector(":is(.time, .times) textarea:focus") ??
    byId("inputs").querySelector(".time textarea"),
) {
  if (!input) return;
  const time = clock(shownTime());
  if (input.closest(".time")) input.value = time;
  else if (input === document.activeElement) input.setRangeText(time, input.selectionStart, input.selectionEnd, "end");
  else input.value = `${input.value.trim()}\n${time}`.trim();
}

/** A new item is about the frame on show, wherever that is moved. */
export function followFrame(time) {
  const input = isAdding() && byId("editor").elements.time;
  if (input) input.value = clock(time);
}

/** Offer every video for a new item, those with no items yet among them. */
export function offerVideos(chosen, onChange) {
  const options = Object.entries(store.study.videos).map(([value, { domain, id }]) =>
    element("option", { value, selected: value === chosen }, `${domain} / ${id}`),
  );
  byId("video").replaceChildren(...options);
  byId("video").onchange = () => {
    for (const input of byId("inputs").querySelectorAll(":is(.time, .times) textarea")) input.value = "";
    onChange(byId("video").value);
  };
}

export function closeEditor() {
  document.activeElement.blur();
  document.body.classList.remove("adding");
  toggle(false);
}

function toggle(editing) {
  byId("editor").hidden = !editing;
  byId("card").hidden = byId("actions").hidden = editing;
  // A stray click must not move to another item and lose what was typed.
  document.querySelector("aside").inert = byId("tabs").inert = byId("steps").inert = editing;
  byId("conflicts").inert = editing;
  notice("problem", null);
}
