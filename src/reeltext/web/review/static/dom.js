// Building the page. Strings only ever become text nodes, so markup in an item stays text.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child || child === 0));
  return made;
}

/** Show `text` in an element, or hide the element if there is none. */
export function notice(id, text) {
  Object.assign(byId(id), { textContent: text ?? "", hidden: !text });
}

let toastTimer;

export function toast(text, kind = "") {
  notice("toast", text);
  byId("toast").className = kind;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => notice("toast", null), kind === "failed" ? 10000 : 3000);
}

/** The seconds in `83.5` or `1:23.5`, or null. The server reads other spellings too. */
export function secondsIn(text) {
  const parts = text.trim().match(/^(?:(\d+):)?(\d+(?:\.\d+)?)$/);
  return parts && 60 * (parts[1] ?? 0) + Number(parts[2]);
}

/** 83.5 is `1:23.5`, which the server reads back. */
export function clock(seconds) {
  const hundredths = Math.round(seconds * 100);
  const rest = (hundredths % 6000) / 100;
  return `${Math.floor(hundredths / 6000)}:${rest < 10 ? "0" : ""}${rest}`;
}
