// The item in words, the verdicts in its conflict, and what someone else has made of it meanwhile.

import { byId, clock, element, notice } from "./dom.js";
import { formOf, isOpen, isSettled, stateOf, store, termOf, videoOf } from "./store.js";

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
  const by = isSettled(item) && item.reviewer;
  const holder = isOpen(item) && store.taken[item.handle];
  const terms = [termOf("kind", item.kind), termOf("role", item.role)].filter(Boolean);
  const labels = [
    item.generator,
    item.sampled && "random sample",
    item.double && "for two reviewers",
  ];
  byId("source").textContent = video ? `${video.domain} / ${video.id}` : "";
  byId("badges").replaceChildren(
    element("span", { id: "state", className: state }, by ? `${state} by ${by}` : state),
    ...(holder ? [element("span", { className: "held" }, `${holder} has it open`)] : []),
    ...terms.map(([label, meaning]) => element("span", { title: meaning }, label)),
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
export function showOutdated(seen, now) {
  const differs = Boolean(seen) && seen.version !== now?.version;
  byId("outdated").hidden = !differs;
  if (!differs) return false;
  byId("catch-up").hidden = !now;
  byId("change").textContent = whatHappened(seen, now);
  byId("changes").replaceChildren(...(now ? differences(seen, now.fields) : []));
  return true;
}

/** Each verdict of an item's conflict, with a button that adopts it. */
export function showVerdicts(item, onAdopt) {
  const verdicts = item && stateOf(item) === "conflict" ? item.conflict : [];
  byId("conflict").hidden = !verdicts.length;
  const rows = verdicts.map(({ id, reviewer, state, fields }) =>
    element(
      "li",
      { className: `${state} buttons` },
      element("p", {}, element("b", {}, reviewer), ` ${state} it.`),
      element("button", { onclick: () => onAdopt(id) }, "Use this"),
      fields && element("dl", {}, ...differences(item, fields)),
    ),
  );
  // A button that was replaced between the press and the release would lose the click.
  const shown = verdicts.map(({ id }) => id).join();
  if (byId("verdicts").dataset.shown !== shown) byId("verdicts").replaceChildren(...rows);
  byId("verdicts").dataset.shown = shown;
}

/** A term and a struck-out value for each field in which `fields` differs from the item. */
function differences(item, fields) {
  return formOf(item).fields.flatMap((field) => {
    const [old, fresh] = [item.fields, fields].map((values) => linesOf(field, values[field.name]).join(" · "));
    if (old === fresh) return [];
    const change = element("dd", { dir: "auto" }, element("del", {}, old), " ", element("ins", {}, fresh));
    return [element("dt", {}, field.label), change];
  });
}

function whatHappened(seen, now) {
  if (!now) return "This item is no longer in the study.";
  if (now.conflict.length) return `${now.reviewer} disagree on this item.`;
  if (now.reviewer) return `${now.reviewer} ${now.state} this item while you had it open.`;
  return seen.reviewer ? `${seen.reviewer} has undone their decision.` : "A rebuild has changed this item.";
}
