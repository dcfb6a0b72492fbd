// The picture: an item's evidence, the other places to look, and playing the seconds around them.

import { clipAround, frameAt, placesOf } from "./api.js";
import { byId, clock, element, notice } from "./dom.js";
import { videoOf } from "./store.js";

const WIDEST_CLOSE_UP = 0.45;
/** A still image is a video of one frame, with nothing to play. */
const STILL_SECONDS = 0.1;

let item = null;
let view = { time: 0, box: null };
let places = [];
let playing = null;
let loading = null;
let moved = () => {};

function evidenceOf({ fields, box }) {
  return { time: fields.time ?? fields.times?.[0] ?? fields.start ?? 0, box };
}

export const shownTime = () => view.time;

export const onMove = (listener) => (moved = listener);

/** Give the frame the whole window, or take it back. */
export function enlarge(on) {
  byId("enlarge").firstChild.textContent = document.body.classList.toggle("enlarged", on) ? "Close" : "Enlarge";
  byId("screen").classList.remove("magnified");
}

/** A magnified frame moves with the pointer, so that every part of it can be reached. */
function aim({ clientX, clientY }) {
  const { left, top, width, height } = byId("stage").getBoundingClientRect();
  const shares = [(clientX - left) / width, (clientY - top) / height];
  byId("screen").style.transformOrigin = shares.map((share) => `${100 * share}%`).join(" ");
}

byId("stage").onpointermove = aim;
byId("screen").onclick = (event) => {
  aim(event);
  if (document.body.classList.contains("enlarged")) byId("screen").classList.toggle("magnified");
  else enlarge(true);
};
byId("seek").oninput = (event) => seek(Number(event.target.value));

export function fetchAhead(coming) {
  frameAt(coming.video, evidenceOf(coming).time).catch(() => {});
  if (coming.fields.answers) placesOf(coming.video, coming.fields.answers[0] ?? "").catch(() => {});
}

export function show(next) {
  item = next;
  loading = null;
  const { width, height, duration } = videoOf(item);
  byId("screen").style.setProperty("--ratio", width / height);
  byId("seek").max = duration;
  byId("transport").hidden = duration < STILL_SECONDS;
  byId("screen").classList.remove("magnified");
  byId("details").hidden = !item.fields.answers && !item.fields.values;
  listPlaces("", []);
  showEvidence();
  findPlaces(item).catch(() => {});
}

export const showEvidence = () => look(evidenceOf(item));

export function seek(time) {
  const within = Math.min(Math.max(time, 0), videoOf(item).duration);
  const during = within >= item.fields.start && within < item.end;
  look({ time: within, box: during ? item.box : null });
}

export function stepPlace(step) {
  const shown = places.findIndex(isOnShow);
  const at = shown < 0 ? places.findIndex((place) => place.own) : shown;
  if (places.length) look(places.at((at < 0 ? Math.min(step, 0) : at + step) % places.length));
}

const isOnShow = (place) => place.time === view.time && String(place.box) === String(view.box);

async function look(next) {
  stop();
  view = next;
  showTime(view.time);
  moved(view.time);
  places.forEach((place, index) => {
    const current = isOnShow(place);
    const row = byId("places").children[index];
    row.classList.toggle("current", current);
    if (current) row.scrollIntoView({ block: "nearest" });
  });
  document.body.classList.add("loading");
  // While a frame loads, a held key or a drag only moves the target, so requests never pile up.
  if (loading) return;
  const turn = (loading = {});
  for (let wanted = null; wanted !== view; ) {
    wanted = view;
    const outcome = await frameAt(item.video, wanted.time).catch((error) => error);
    if (loading !== turn) return;
    paint(outcome, wanted.box);
  }
  loading = null;
  document.body.classList.remove("loading");
}

function paint(image, box) {
  const failed = image instanceof Error;
  notice("no-frame", failed ? image.message : null);
  byId("screen").hidden = failed;
  byId("box").hidden = byId("close-up").hidden = failed || !box;
  if (failed) return;
  byId("frame").replaceWith(Object.assign(image, { id: "frame", alt: "The video's frame" }));
  if (!box) return;
  const { width, height } = videoOf(item);
  const [left, top, right, bottom] = box.map((edge, index) => edge / (index % 2 ? height : width));
  // A close-up of a wide line would be smaller than the line itself.
  byId("close-up").hidden = right - left > WIDEST_CLOSE_UP;
  const insets = [top, 1 - right, 1 - bottom, left];
  byId("box").style.inset = insets.map((share) => `${share * 100}%`).join(" ");
  magnify(image, (left + right) / 2, (top + bottom) / 2, right - left, bottom - top);
}

/** The box's centre and size are shares of the frame. */
function magnify(image, x, y, width, height) {
  const canvas = byId("zoom");
  const [across, down] = [image.naturalWidth, image.naturalHeight];
  const fits = [canvas.width / (width * across * 1.15), canvas.height / (height * down * 1.8)];
  const scale = Math.min(...fits, 8);
  const [left, top] = [canvas.width / 2 - x * across * scale, canvas.height / 2 - y * down * scale];
  const context = canvas.getContext("2d");
  context.clearRect(0, 0, canvas.width, canvas.height);
  context.drawImage(image, left, top, across * scale, down * scale);
}

function showTime(time) {
  byId("seek").value = time;
  byId("clock").textContent = `${clock(time)} / ${clock(Math.round(videoOf(item).duration))}`;
}

async function findPlaces(of) {
  const { answers, values, times, time } = of.fields;
  if (values) {
    const changes = values.map((text, index) => {
      const [start, end] = [times[index], times[index + 1] ?? of.end];
      return { text, start, end, time: start, box: of.box, own: true };
    });
    listPlaces("Each value", changes);
  } else if (answers) {
    const { count, spans } = await placesOf(of.video, answers[0] ?? "");
    if (of !== item) return;
    const isOwn = (span) =>
      time !== null && span.start <= time && time < span.end && overlaps(span.box, of.box);
    const listed = spans.map((span) => ({ ...span, own: isOwn(span) }));
    const others = count - listed.filter((span) => span.own).length;
    const where = ["nowhere else", "in 1 other place"][others] ?? `in ${others} other places`;
    listPlaces(count ? `The answer appears ${where}` : "OCR did not find the answer", listed);
  }
}

const overlaps = (a, b) => !b || (a[0] < b[2] && b[0] < a[2] && a[1] < b[3] && b[1] < a[3]);

function listPlaces(title, listed) {
  places = listed;
  byId("places-title").replaceChildren(title);
  if (places.length > 1) byId("places-title").append(element("kbd", {}, "P"));
  const rows = places.map((place) =>
    element(
      "li",
      { className: place.own ? "own" : "", onclick: () => look(place) },
      element("time", {}, `${clock(place.start)} – ${clock(place.end)}`),
      element("span", { dir: "auto" }, place.text),
    ),
  );
  byId("places").replaceChildren(...rows);
  const { duration } = videoOf(item);
  const marks = places.map(({ start, end, own }) => {
    const mark = element("i", { className: own ? "own" : "" });
    mark.style.left = `${(100 * start) / duration}%`;
    mark.style.width = `${(100 * (end - start)) / duration}%`;
    return mark;
  });
  byId("marks").replaceChildren(...marks);
}

function stop() {
  playing?.abort();
  playing = null;
  byId("play-label").textContent = "Play";
}

/** Play the seconds around the frame on show. Stopping stays there; the end returns to it. */
export async function togglePlay() {
  if (playing) return seek(Number(byId("seek").value));
  const { signal } = (playing = new AbortController());
  byId("play-label").textContent = "Stop";
  let previous = null;
  try {
    for await (const { time, url } of clipAround(item.video, view.time, signal)) {
      const due = previous ? previous.at + (time - previous.time) * 1000 : 0;
      const image = Object.assign(new Image(), { src: url });
      await image.decode();
      await new Promise((resolve) => setTimeout(resolve, due - performance.now()));
      if (signal.aborted) return;
      previous = { time, at: performance.now() };
      paint(image, view.box);
      showTime(time);
    }
    if (!signal.aborted) look(view);
  } catch (error) {
    if (signal.aborted) return;
    stop();
    paint(error);
  }
}
