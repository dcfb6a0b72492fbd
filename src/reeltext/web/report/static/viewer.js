// A frame at the size that the model was given, with the evidence outlined, and a zoom.

const ZOOMS = [1, 2, 4];

/** The outline of `box`, which is in the pixels of a video of `size`. */
function outlineOf(box, size) {
  if (!box || !size) return null;
  const [left, top, right, bottom] = box.map((edge, place) => edge / size[place % 2]);
  const [width, height] = [right - left, bottom - top].map(percent);
  const outline = text("i.outline");
  Object.assign(outline.style, { left: percent(left), top: percent(top), width, height });
  return outline;
}

/** Each of `frames` is `{src, label, box, size}`. Opens on the one at `place`. */
function openViewer(frames, place) {
  const caption = text("p");
  const canvas = text("div.canvas");
  const zooms = ZOOMS.map((zoom) => element("button", { onclick: () => zoomTo(zoom) }, `${zoom}×`));
  const step = (by, label) => element("button", { onclick: () => show(place + by) }, label);
  const steps = frames.length > 1 ? [step(-1, "← Previous"), step(1, "Next →")] : [];
  const close = element("button.close", { onclick: () => dialog.close() }, "Close");
  const dialog = text("dialog.viewer", text("div.head", caption, text("span.switch", zooms), steps, close), canvas);
  let scale = 1;

  function zoomTo(zoom) {
    scale = zoom;
    zooms.forEach((button, index) => (button.ariaPressed = ZOOMS[index] === zoom));
    const image = canvas.querySelector("img");
    image.style.width = `${image.naturalWidth * zoom}px`;
    image.style.imageRendering = zoom > 1 ? "pixelated" : "";
    (canvas.querySelector(".outline") ?? image).scrollIntoView({ block: "center", inline: "center" });
  }

  function show(next) {
    place = (next + frames.length) % frames.length;
    const { src, label, box, size } = frames[place];
    const image = element("img", { src, alt: label });
    image.onload = () => {
      caption.textContent = `${label} · ${image.naturalWidth} × ${image.naturalHeight} pixels`;
      zoomTo(scale);
    };
    image.onclick = () => zoomTo(ZOOMS[(ZOOMS.indexOf(scale) + 1) % ZOOMS.length]);
    canvas.replaceChildren(text("div.framed", image, outlineOf(box, size)));
  }

  dialog.onkeydown = (event) => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!by) return;
    event.preventDefault();
    event.stopPropagation();
    show(place + by);
  };
  dialog.onclose = () => dialog.remove();
  document.body.append(dialog);
  dialog.showModal();
  show(place);
}
