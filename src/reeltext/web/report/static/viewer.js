// A frame at the size that the model was given, with the evidence outlined, and a zoom.

const FIT = "Fit";
const ZOOMS = [FIT, 1, 2, 4];

/** The outline of `box`, which is in the pixels of a video of `size`. */
function outlineOf(box, size) {
  if (!box || !size) return null;
  const [left, top, right, bottom] = box.map((edge, place) => edge / size[place % 2]);
  const [width, height] = [right - left, bottom - top].map(percent);
  const outline = text("i.outline");
  Object.assign(outline.style, { left: percent(left), top: percent(top), width, height });
  return outline;
}

/** Each of `frames` is `{src, label, box, size, given}`. `given` is the size that the model made of it. */
function openViewer(frames, place) {
  const caption = text("p");
  const stage = text("div.stage");
  const zooms = ZOOMS.map((zoom) => element("button", { onclick: () => zoomTo(zoom) }, zoom === FIT ? FIT : `${zoom}×`));
  const step = (by, label) => element("button", { onclick: () => show(place + by) }, label);
  const steps = frames.length > 1 ? [step(-1, "← Previous"), step(1, "Next →")] : [];
  const close = element("button.close", { onclick: () => dialog.close() }, "Close");
  const dialog = text("dialog.viewer", text("div.head", caption, text("span.switch", zooms), steps, close), stage);
  let scale = null;

  function zoomTo(zoom) {
    scale = zoom;
    zooms.forEach((button, index) => (button.ariaPressed = ZOOMS[index] === zoom));
    const canvas = stage.querySelector("canvas");
    if (!canvas) return;
    const factor = zoom === FIT ? fittingZoom(canvas) : zoom;
    canvas.style.width = `${Math.floor(canvas.width * factor)}px`;
    canvas.style.imageRendering = factor > 1 ? "pixelated" : "";
    (stage.querySelector(".outline") ?? canvas).scrollIntoView({ block: "center", inline: "center" });
  }

  const fittingZoom = ({ width, height }) => Math.min(stage.offsetWidth / width, stage.offsetHeight / height);

  function show(next) {
    place = (next + frames.length) % frames.length;
    const frame = frames[place];
    element("img", { src: frame.src, onload: ({ target }) => frame === frames[place] && draw(frame, target) });
  }

  /** Drawn small and then enlarged, so that the zoom shows no detail that the model lacked. */
  function draw({ label, box, size, given }, image) {
    const [width, height] = given ?? [image.naturalWidth, image.naturalHeight];
    const onclick = () => zoomTo(ZOOMS[(ZOOMS.indexOf(scale) + 1) % ZOOMS.length]);
    const canvas = element("canvas", { width, height, onclick, role: "img", ariaLabel: label });
    const context = Object.assign(canvas.getContext("2d"), { imageSmoothingQuality: "high" });
    context.drawImage(image, 0, 0, width, height);
    caption.textContent = `${label} · ${width} × ${height} pixels`;
    stage.replaceChildren(text("div.framed", canvas, outlineOf(box, size)));
    zoomTo(scale ?? (fittingZoom(canvas) < 1 ? FIT : 1));
  }

  dialog.onkeydown = (event) => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!by) return;
    event.preventDefault();
    event.stopPropagation();
    show(place + by);
  };
  const resizes = new ResizeObserver(() => scale === FIT && zoomTo(FIT));
  resizes.observe(stage);
  dialog.onclose = () => {
    resizes.disconnect();
    dialog.remove();
  };
  document.body.append(dialog);
  dialog.showModal();
  show(place);
}
