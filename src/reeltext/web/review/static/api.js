// Requests to the server. Frames and lists of moments are kept, so that they can be fetched ahead.

const KEPT = 24;

export async function request(path, options) {
  const response = await fetch(`api/${path}`, options).catch((error) => {
    if (error.name === "AbortError") throw error;
    throw new Error("The server does not answer. Start it again with the same command.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

export async function post(path, value) {
  const headers = { "Content-Type": "application/json" };
  return (await request(path, { method: "POST", headers, body: JSON.stringify(value) })).json();
}

/** Remember a loader's latest results by path. A failure is forgotten, so it is tried again. */
function remembering(load) {
  const kept = new Map();
  return (path) => {
    const result = kept.get(path) ?? load(path);
    kept.delete(path);
    kept.set(path, result);
    result.catch(() => kept.delete(path));
    if (kept.size > KEPT) kept.delete(kept.keys().next().value);
    return result;
  };
}

const loadImage = remembering(async (path) => {
  const image = Object.assign(new Image(), { src: `api/${path}` });
  await image.decode().catch(async () => {
    await request(path); // An image gives no reason for failing, and a request does.
    await image.decode();
  });
  return image;
});

const loadJson = remembering(async (path) => (await request(path)).json());

// Rounding up keeps a time that falls exactly on a frame from naming the frame before.
const inPath = (time) => (Math.ceil(time * 1e4 - 1e-6) / 1e4 + 0).toFixed(4);

export const frameAt = (video, time) => loadImage(`videos/${video}/frames/${inPath(time)}`);

export const momentListsOf = ({ handle, version }) => loadJson(`items/${handle}/moments?version=${version}`);

export const clipAround = (video, time, signal) => streamed(`videos/${video}/clips/${inPath(time)}`, signal);

export const clipFrom = (video, time, speed, signal) =>
  streamed(`videos/${video}/clips/${inPath(time)}/${speed}`, signal);

/** A clip's frames, each as soon as it arrives. */
async function* streamed(path, signal) {
  const response = await request(path, { signal });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let partial = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (partial + chunk.value).split("\n");
    partial = lines.pop();
    for (const line of lines) yield JSON.parse(line);
  }
}
