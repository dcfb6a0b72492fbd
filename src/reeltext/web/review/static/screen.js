// The picture, as both pages show it.

import { byId, notice } from "./dom.js";

/** A still image is a video of one frame, with nothing to play. */
export const STILL_SECONDS = 0.1;

/** Show a loaded image, or the error that came in its place. Returns whether it was an image. */
export function showImage(image) {
  const failed = image instanceof Error;
  notice("no-frame", failed ? image.message : null);
  byId("screen").hidden = failed;
  if (!failed) byId("frame").replaceWith(Object.assign(image, { id: "frame", alt: "The video's frame" }));
  return !failed;
}

/** A magnified frame moves with the pointer, so that every part of it can be reached. */
export function aimAt({ clientX, clientY }) {
  const { left, top, width, height } = byId("stage").getBoundingClientRect();
  const shares = [(clientX - left) / width, (clientY - top) / height];
  byId("screen").style.transformOrigin = shares.map((share) => `${100 * share}%`).join(" ");
}

/** Yields each frame, decoded, at the moment when it is due. */
export async function* playFrames(frames, speed, signal) {
  let previous = null;
  for await (const { time, url } of frames) {
    const due = previous ? previous.at + ((time - previous.time) * 1000) / speed : 0;
    const image = Object.assign(new Image(), { src: url });
    await image.decode();
    await new Promise((resolve) => setTimeout(resolve, due - performance.now()));
    if (signal.aborted) return;
    previous = { time, at: performance.now() };
    yield { time, image };
  }
}
