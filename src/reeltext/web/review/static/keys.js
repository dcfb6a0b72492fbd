// Binds keys and buttons to actions, and lists the keys in the help.

import { byId, element } from "./dom.js";
import { isEditing, takeTime } from "./editor.js";
import { enlarge, seek, shownTime } from "./stage.js";

const NAMES = { " ": "Space", ArrowUp: "↑", ArrowDown: "↓", ArrowLeft: "←", ArrowRight: "→" };

/** Each binding is `{keys, help, act, repeats}`. Only those that repeat act on a held key. */
export function bindKeys(bindings) {
  const find = (key) => bindings.find(({ keys }) => keys.includes(key));
  for (const { keys, help, caps } of bindings) {
    const names = caps ?? keys.map((key) => NAMES[key] ?? key[0].toUpperCase() + key.slice(1));
    const term = element("dt", {}, ...names.map((name) => element("kbd", {}, name)));
    byId("keys").append(term, element("dd", {}, help));
  }
  document.addEventListener("click", dropSecondClick, { capture: true });
  document.addEventListener("click", (event) => {
    // A button that kept the focus would be pressed again by Enter or Space.
    if (event.detail) event.target.closest("button, #seek")?.blur();
    const key = event.target.closest("[data-key]")?.dataset.key;
    if (key) find(key).act(event, key);
  });
  document.addEventListener("keydown", (event) => {
    if (event.isComposing || byId("help").open) return;
    if (event.key === "Escape" && document.body.classList.contains("enlarged")) return enlarge(false);
    if (isEditing()) return inEditor(event);
    if (event.target === byId("filter")) return inFilter(event);
    if (event.target.matches("select")) return;
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const binding = find(key);
    const pressesButton = event.target.matches("button") && (key === "Enter" || key === " ");
    if (!binding || pressesButton || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    if (binding.repeats || !event.repeat) binding.act(event, key);
  });
}

/** The second click of a double-click would act on whatever the first had brought up. */
function dropSecondClick(event) {
  if (event.detail < 2 || !event.target.closest(".buttons")) return;
  event.preventDefault();
  event.stopPropagation();
}

// Nor may it take the focus from the form that the first has opened.
document.addEventListener("mousedown", dropSecondClick);

function inFilter(event) {
  if (event.key !== "Enter" && event.key !== "Escape") return;
  if (event.key === "Escape" && event.target.value) {
    event.target.value = "";
    event.target.dispatchEvent(new Event("input", { bubbles: true }));
  }
  event.target.blur();
}

function inEditor(event) {
  // A field opens with its text selected, and a new line must not take that text's place.
  if (event.key === "Enter" && event.target.matches("textarea")) event.target.selectionStart = event.target.selectionEnd;
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (event.key === "Escape") byId("cancel").click();
  else if (event.altKey && step) seek(shownTime() + step);
  else if (event.altKey && event.code === "KeyT") takeTime();
  else if (event.key === "Enter" && saves(event)) byId("editor").requestSubmit();
  else return;
  event.preventDefault();
}

/** In a field of several lines, Enter starts one, unless the caret is on an empty last line. */
function saves({ target, shiftKey, ctrlKey, metaKey }) {
  if (ctrlKey || metaKey) return true;
  if (shiftKey || !target.matches("textarea")) return false;
  const { value, selectionStart } = target;
  return !target.matches(".lines") || (selectionStart === value.length && /(^|\n)$/.test(value));
}
