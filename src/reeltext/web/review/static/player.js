// The answering page's video: a stretch of frames to play, to drag through and to magnify.

import { clipFrom, frameAt } from "./api.js";
import { byId, clock, notice } from "./dom.js";
import { aimAt, playFrames, showImage, STILL_SECONDS } from "./screen.js";

const CLIP_FPS = 8;

let video = null;
let time = 0;
let playing = null;
let loading = false;

export const shownTime = () => time;

/** Show a question's stretch of video from its start, or nothing. */
export function load(next) {
  stop();
  video = next;
  if (!video) return;
  byId("screen").style.setProperty("--ratio", video.ratio);
  byId("screen").classList.remove("magnified");
  byId("screen").hidden = true;
  byId("transport").hidden = video.end - video.start < STILL_SECONDS;
  Object.assign(byId("seek"), { min: video.start, max: video.end });
  seek(video.start);
}

export async function seek(wanted) {
  stop();
  showTime(Math.min(Math.max(wanted, video.start), video.end));
  // While a frame loads, a drag only moves the target, so requests never pile up.
  if (loading) return;
  loading = true;
  for (let key, at; video && !playing && (key !== video.key || at !== time); ) {
    [key, at] = [video.key, time];
    const image = await frameAt(key, at).catch((error) => error);
    if (key === video?.key) showImage(image);
  }
  loading = false;
}

function showTime(now) {
  byId("seek").value = time = now;
  byId("clock").textContent = `${clock(Math.round(time * 10) / 10)} / ${clock(Math.round(video.end))}`;
}

function stop() {
  playing?.abort();
  playing = null;
  byId("play-label").textContent = "Play";
}

/** Stopping shows the frame at its full size. */
export async function togglePlay() {
  if (playing) return seek(time);
  const { signal } = (playing = new AbortController());
  const speed = Number(byId("speed").value);
  const from = video.end - time < speed / CLIP_FPS ? video.start : time;
  byId("play-label").textContent = "Stop";
  try {
    for await (const frame of playFrames(framesFrom(from, speed, signal), speed, signal)) {
      showImage(frame.image);
      showTime(frame.time);
    }
    if (!signal.aborted) seek(time);
  } catch (error) {
    if (signal.aborted) return;
    stop();
    notice("no-frame", error.message);
  }
}

/** The frames up to the end. Each clip is fetched while the one before it plays. */
async function* framesFrom(from, speed, signal) {
  const fetchClip = (start) => Array.fromAsync(clipFrom(video.key, start, speed, signal));
  for (let frames = await fetchClip(from); frames.length; ) {
    const next = fetchClip(frames.at(-1).time + speed / CLIP_FPS);
    next.catch(() => {}); // It is awaited below, unless playing has stopped.
    yield* frames;
    frames = await next;
  }
}

byId("play").onclick = togglePlay;
byId("back").onclick = () => seek(time - 1);
byId("on").onclick = () => seek(time + 1);
byId("seek").oninput = ({ target }) => seek(Number(target.value));
byId("speed").onchange = () => {
  if (!playing) return;
  stop();
  togglePlay();
};
byId("stage").onpointermove = aimAt;
byId("screen").onclick = (event) => {
  aimAt(event);
  byId("screen").classList.toggle("magnified");
};
