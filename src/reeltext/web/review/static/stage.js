// The picture: an item's evidence with its close-up, and playing the seconds around it.

import { clipAround, frameAt, momentListsOf } from "./api.js";
import { byId, clock } from "./dom.js";
import { aimAt, playFrames, showImage, STILL_SECONDS } from "./screen.js";
import { videoOf } from "./store.js";
import { markMoment, onMoment, showMomentLists } from "./moments.js";

const WIDEST_CLOSE_UP = 0.45;

let item = null;
let view = { time: 0, box: null };
let playing = null;
let loading = null;
let moved = () => {};

function evidenceOf({ fields, box }) {
  return { time: fields.time ?? fields.times?.[0] ?? fields.start ?? 0, box };
}

export const shownTime = () => view.time;

export const isInVideo = (time) => time <= videoOf(item).duration;

export const onMove = (listener) => (moved = listener);

/** Give the frame the whole window, or take it back. */
export function enlarge(on) {
  byId("enlarge").firstChild.textContent = document.body.classList.toggle("enlarged", on) ? "Close" : "Enlarge";
  byId("screen").classList.remove("magnified");
}

byId("stage").onpointermove = aimAt;
byId("screen").onclick = (event) => {
  aimAt(event);
  if (document.body.classList.contains("enlarged")) byId("screen").classList.toggle("magnified");
  else enlarge(true);
};
byId("seek").oninput = (event) => seek(Number(event.target.value));
onMoment(look);

export function fetchAhead(coming) {
  frameAt(coming.video, evidenceOf(coming).time).catch(() => {});
  if (coming.fields.answers) momentListsOf(coming).catch(() => {});
}

export function show(next) {
  item = next;
  loading = null;
  const { width, height, duration } = videoOf(item);
  byId("screen").style.setProperty("--ratio", width / height);
  byId("seek").max = duration;
  byId("transport").hidden = duration < STILL_SECONDS;
  byId("screen").classList.remove("magnified");
  showMomentLists(item);
  showEvidence();
}

export const showEvidence = () => look(evidenceOf(item));

export function seek(time) {
  const within = Math.min(Math.max(time, 0), videoOf(item).duration);
  const during = within >= item.fields.start && within < item.end;
  look({ time: within, box: during ? item.box : null });
}

async function look(next) {
  stop();
  view = next;
  showTime(view.time);
  moved(view.time);
  markMoment(view);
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
  const boxed = showImage(image) && box;
  byId("box").hidden = byId("close-up").hidden = !boxed;
  if (!boxed) return;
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
  try {
    for await (const { time, image } of playFrames(clipAround(item.video, view.time, signal), 1, signal)) {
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
