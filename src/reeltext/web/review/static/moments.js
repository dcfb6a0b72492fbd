// The lists of moments under the picture: rivals, the texts in their turn, and the answer's places.

import { momentListsOf } from "./api.js";
import { byId, clock, element } from "./dom.js";
import { videoOf } from "./store.js";

const LABELS = { moments: "Both moments", rivals: "Rivals", turns: "In turn", answer: "The answer" };

let item = null;
let lists = [];
let chosen = null;
let onShow = {};
let look = () => {};

/** `act` is given the moment that the reviewer has chosen. */
export const onMoment = (act) => (look = act);

export async function showMomentLists(of) {
  item = of;
  byId("details").hidden = !of.fields.answers && !of.fields.values;
  offer([]);
  const found = of.fields.values ? [valuesOf(of)] : of.fields.answers ? await momentListsOf(of).catch(() => []) : [];
  if (of === item) offer(found);
}

function valuesOf({ fields: { values, times }, end, box }) {
  const moments = values.map((text, index) => {
    const start = times[index];
    return { text, start, end: times[index + 1] ?? end, time: start, box, own: true };
  });
  return { title: "Each value", moments };
}

function offer(found) {
  lists = found;
  const buttons = lists.map((listed) =>
    element("button", { name: listed.topic, onclick: () => choose(listed) }, LABELS[listed.topic], element("small", {}, countOf(listed))),
  );
  byId("topics").replaceChildren(...(lists.length > 1 ? buttons : []));
  choose(lists[0] ?? { title: "", moments: [] });
}

const countOf = ({ moments }) => moments.at(-1)?.turn ?? moments.length;

export const nextMomentList = () => lists.length && choose(lists[(lists.indexOf(chosen) + 1) % lists.length]);

function choose(listed) {
  chosen = listed;
  for (const button of byId("topics").children) button.ariaCurrent = String(button.name === listed.topic);
  byId("places-title").replaceChildren(listed.title);
  if (listed.moments.length > 1) byId("places-title").append(element("kbd", {}, "P"));
  byId("places").replaceChildren(...listed.moments.map(rowOf));
  byId("marks").replaceChildren(...listed.moments.map(markOf));
  markMoment(onShow);
  if (!listed.moments.some(isOnShow)) reveal(byId("places").querySelector(".own"));
}

function rowOf(moment) {
  const [start, end] = [moment.start, moment.end].map((time) => clock(Math.round(time * 10) / 10));
  return element(
    "li",
    { className: moment.own ? "own" : "", onclick: () => look(moment), title: moment.text },
    moment.turn && element("b", {}, `${moment.turn}.`),
    element("time", {}, start === end ? start : `${start}–${end}`),
    element("span", { dir: "auto" }, moment.text),
  );
}

function markOf({ start, end, own }) {
  const { duration } = videoOf(item);
  const mark = element("i", { className: own ? "own" : "" });
  mark.style.left = `${(100 * start) / duration}%`;
  mark.style.width = `${(100 * (end - start)) / duration}%`;
  return mark;
}

const isOnShow = (moment) => moment.time === onShow.time && String(moment.box) === String(onShow.box);

/** Highlight the moment whose frame is on show. */
export function markMoment(view) {
  onShow = view;
  chosen?.moments.forEach((moment, index) => {
    const row = byId("places").children[index];
    if (row.classList.toggle("current", isOnShow(moment))) reveal(row);
  });
}

/** Scroll the list alone. On a phone, `scrollIntoView` would move the whole page. */
function reveal(row) {
  const list = byId("places");
  if (!row || (row.offsetTop >= list.scrollTop && row.offsetTop + row.offsetHeight <= list.scrollTop + list.clientHeight)) return;
  list.scrollTop = row.offsetTop - (list.clientHeight - row.offsetHeight) / 2;
}

export function stepMoment(step) {
  const { moments } = chosen;
  const shown = moments.findIndex(isOnShow);
  const at = shown < 0 ? moments.findIndex((moment) => moment.own) : shown;
  if (moments.length) look(moments.at((at < 0 ? Math.min(step, 0) : at + step) % moments.length));
}
