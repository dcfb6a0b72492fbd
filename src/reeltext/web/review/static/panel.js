// The item in words, and what someone else has made of it meanwhile.

import { byId, clock, element, notice } from "./dom.js";
import { formOf, isOpen, stateOf, store, videoOf } from "./store.js";

export const isList = (field) => ["texts", "times", "tags"].includes(field.kind);
const isTime = (field) => field.kind === "time" || field.kind === "times";

export function linesOf(field, value) {
  const listed = isList(field) ? (value ?? []) : [value ?? ""];
  return listed.map((entry) => (isTime(field) && entry !== "" ? clock(entry) : entry));
}

export function showCard(item) {
  const { fields, truth } = formOf(item);
  const video = videoOf(item);
  const state = stateOf(item);
  const by = item.pending ? store.study.reviewer : item.reviewer;
  const holder = isOpen(item) && store.taken[item.handle];
  const labels = [
    item.kind && `${item.kind} question`,
    item.role && `role: ${item.role.replaceAll("_", " ")}`,
    item.generator !== item.kind && item.generator,
    item.sampled && "random sample",
  ];
  byId("source").textContent = video ? `${video.domain} / ${video.id}` : "";
  byId("badges").replaceChildren(
    element("span", { id: "state", className: state }, by ? `${state} by ${by}` : state),
    ...(holder ? [element("span", { className: "held" }, `${holder} has it open`)] : []),
    ...labels.filter(Boolean).map((label) => element("span", {}, label)),
  );
  notice("doubt", item.doubt);
  const rows = fields.flatMap((field) => {
    const lines = linesOf(field, item.fields[field.name]).filter(Boolean);
    if (field.kind === "times" || (!lines.length && field.name !== truth)) return [];
    const className = [field.kind, field.name, field.name === truth ? "truth" : ""].join(" ");
    const isRight = (line) => field.name === "options" && [item.fields[truth]].flat().includes(line);
    const shown = lines.map((line) => element("dd", { dir: "auto", className: isRight(line) ? "accepted" : "" }, line));
    if (!shown.length) shown.push(element("dd", { className: "hint" }, "(no text)"));
    return element("div", { className }, element("dt", {}, field.label), ...shown);
  });
  byId("card").replaceChildren(...rows);
  byId("card").className = state === "rejected" ? "struck" : "";
}

/** Say how the item differs `now` from the one that was `seen`. Returns whether it does. */
export function showConflict(seen, now) {
  const differs = Boolean(seen) && seen.version !== now?.version;
  byId("conflict").hidden = !differs;
  if (!differs) return false;
  byId("catch-up").hidden = !now;
  byId("change").textContent = whatHappened(seen, now);
  const changes = (now ? formOf(now).fields : []).flatMap((field) => {
    const [old, fresh] = [seen, now].map((item) => linesOf(field, item.fields[field.name]).join(" · "));
    if (old === fresh) return [];
    const change = element("dd", { dir: "auto" }, element("del", {}, old), " ", element("ins", {}, fresh));
    return [element("dt", {}, field.label), change];
  });
  byId("changes").replaceChildren(...changes);
  return true;
}

function whatHappened(seen, now) {
  if (!now) return "This item is no longer in the study.";
  if (now.reviewer) return `${now.reviewer} ${now.state} this item while you had it open.`;
  return seen.reviewer ? `${seen.reviewer} has undone their decision.` : "A rebuild has changed this item.";
}
