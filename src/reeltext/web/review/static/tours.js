// The lists of moments under the picture: rivals, the texts in their turn, and the answer's places.

import { toursOf } from "./api.js";
import { byId, clock, element } from "./dom.js";
import { videoOf } from "./store.js";

const LABELS = { moments: "Both moments", rivals: "Rivals", turns: "In turn", answer: "The answer" };

let item = null;
let tours = [];
let chosen = null;
let onShow = {};
let look = () => {};

/** `act` is given the stop that the reviewer has chosen. */
export const onStop = (act) => (look = act);

export async function showTours(of) {
  item = of;
  byId("details").hidden = !of.fields.answers && !of.fields.values;
  offer([]);
  const found = of.fields.values ? [valuesOf(of)] : of.fields.answers ? await toursOf(of).catch(() => []) : [];
  if (of === item) offer(found);
}

function valuesOf({ fields: { values, times }, end, box }) {
  const stops = values.map((text, index) => {
    const start = times[index];
    return { text, start, end: times[index + 1] ?? end, time: start, box, own: true };
  });
  return { title: "Each value", stops };
}

function offer(found) {
  tours = found;
  const buttons = tours.map((tour) =>
    element("button", { name: tour.topic, onclick: () => choose(tour) }, LABELS[tour.topic], element("small", {}, countOf(tour))),
  );
  byId("tours").replaceChildren(...(tours.length > 1 ? buttons : []));
  choose(tours[0] ?? { title: "", stops: [] });
}

const countOf = ({ stops }) => stops.at(-1)?.turn ?? stops.length;

export const nextTour = () => tours.length && choose(tours[(tours.indexOf(chosen) + 1) % tours.length]);

function choose(tour) {
  chosen = tour;
  for (const button of byId("tours").children) button.ariaCurrent = String(button.name === tour.topic);
  byId("places-title").replaceChildren(tour.title);
  if (tour.stops.length > 1) byId("places-title").append(element("kbd", {}, "P"));
  byId("places").replaceChildren(...tour.stops.map(rowOf));
  byId("marks").replaceChildren(...tour.stops.map(markOf));
  markStop(onShow);
  if (!tour.stops.some(isOnShow)) reveal(byId("places").querySelector(".own"));
}

function rowOf(stop) {
  const [start, end] = [stop.start, stop.end].map((time) => clock(Math.round(time * 10) / 10));
  return element(
    "li",
    { className: stop.own ? "own" : "", onclick: () => look(stop), title: stop.text },
    stop.turn && element("b", {}, `${stop.turn}.`),
    element("time", {}, start === end ? start : `${start}–${end}`),
    element("span", { dir: "auto" }, stop.text),
  );
}

function markOf({ start, end, own }) {
  const { duration } = videoOf(item);
  const mark = element("i", { className: own ? "own" : "" });
  mark.style.left = `${(100 * start) / duration}%`;
  mark.style.width = `${(100 * (end - start)) / duration}%`;
  return mark;
}

const isOnShow = (stop) => stop.time === onShow.time && String(stop.box) === String(onShow.box);

/** Highlight the stop whose frame is on show. */
export function markStop(view) {
  onShow = view;
  chosen?.stops.forEach((stop, index) => {
    const row = byId("places").children[index];
    if (row.classList.toggle("current", isOnShow(stop))) reveal(row);
  });
}

/** Scroll the list alone. On a phone, `scrollIntoView` would move the whole page. */
function reveal(row) {
  const list = byId("places");
  if (!row || (row.offsetTop >= list.scrollTop && row.offsetTop + row.offsetHeight <= list.scrollTop + list.clientHeight)) return;
  list.scrollTop = row.offsetTop - (list.clientHeight - row.offsetHeight) / 2;
}

export function stepStop(step) {
  const { stops } = chosen;
  const shown = stops.findIndex(isOnShow);
  const at = shown < 0 ? stops.findIndex((stop) => stop.own) : shown;
  if (stops.length) look(stops.at((at < 0 ? Math.min(step, 0) : at + step) % stops.length));
}
