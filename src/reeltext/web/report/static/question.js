// One question: its evidence, every model's reply with a diff, and the frames that each saw.

const pictureAt = (name) => `frames/${name}.webp`;

async function questionView(where) {
  const item = await detailOf(where.board, where.id);
  return [
    await crumbsOf(where),
    text("h2", item.question),
    text("p.lede", `${item.video_id} · ${item.domain}`),
    evidencePanel(item),
    repliesPanel(item, where),
  ];
}

async function crumbsOf(where) {
  const rows = listed(await requestsAt(where), where);
  const place = rows.findIndex(
    (row) => row.id === where.id && String(row.window_minutes ?? "") === (where.window ?? ""),
  );
  const step = (row, label, rel) =>
    row
      ? element("a", { rel, href: address("question", { ...where, id: row.id, window: row.window_minutes, length: null, seen: null }) }, label)
      : text("span", label);
  return text(
    "p.crumbs",
    element("a", { href: `#${where.board}` }, guide.boards[where.board].title),
    text("span", "›"),
    element("a", { href: address("questions", { ...where, id: null, window: null, length: null, seen: null }) }, "Questions"),
    place >= 0 &&
      text(
        "span.steps",
        step(rows[place - 1], "← Previous", "prev"),
        text("span", `${place + 1} of ${rows.length.toLocaleString("en")}`),
        step(rows[place + 1], "Next →", "next"),
      ),
  );
}

function evidencePanel(item) {
  const labelled = item.model_labelled ? "model-labelled, not reviewed" : item.review;
  const facts = [
    ["Expected", text("div.expected", item.expected || "(no text)")],
    item.options?.length && ["Options", text("ol", item.options.map((option) => text("li", option)))],
    item.start != null && item.end != null && ["On screen", `${clock(item.start)} to ${clock(item.end)}`],
    item.time != null && ["Pictured at", clock(item.time)],
    item.second_time != null && ["Second moment", clock(item.second_time)],
    item.duration && ["Video length", clock(Math.round(item.duration))],
    ["Label", labelled],
    item.tags?.length && ["Tags", item.tags.map(tagPill)],
    ["Id", text("code", item.id)],
  ].filter(Boolean);
  const list = text("dl", facts.flatMap(([name, value]) => [text("dt", name), text("dd", value)]));
  const second = item.second_picture && evidencePicture({ picture: item.second_picture });
  return text("div.panel.evidence", list, text("div", item.picture && evidencePicture(item), second));
}

function tagPill(tag) {
  const [label, meaning] = guide.tagTerms[tag] ?? [];
  return meaning ? text("div", text("span.tag", label), text("span.faint", meaning)) : text("span.tag", tag);
}

function evidencePicture({ picture, box, size }) {
  const frame = { src: pictureAt(picture), label: "The evidence frame", box, size };
  const image = element("img", { src: frame.src, alt: frame.label });
  return element("button.shot", { onclick: () => openViewer([frame], 0) }, image, outlineOf(box, size));
}

function repliesPanel(item, where) {
  const windows = [...new Set(item.replies.map((reply) => reply.window_minutes))].filter(Boolean);
  const table = text("div.wide");
  const pick = (minutes) => {
    remember({ length: minutes });
    show(minutes);
  };
  const buttons = windows.map((minutes) => element("button", { onclick: () => pick(minutes) }, `${minutes} min`));
  let model = where.seen ?? where.model;
  const choose = (chosen) => remember({ seen: (model = chosen) });
  function show(minutes) {
    buttons.forEach((button, place) => (button.ariaPressed = windows[place] === minutes));
    const replies = item.replies.filter((reply) => (reply.window_minutes ?? minutes) === minutes);
    table.replaceChildren(repliesTable(item, replies, { ...where, model }, choose));
  }
  show(windows.find((minutes) => String(minutes) === (where.length ?? where.window)) ?? windows[0]);
  const { name, about } = chosenMetric(where);
  const key = item.diffs.some((diff) => diff.length) ? [" The diff marks what a reply ", text("del", "lacks"), " and what it ", text("ins", "adds"), "."] : [];
  return text(
    "div.panel",
    text("div.head", text("h3", "Replies"), buttons.length > 0 && text("span.switch", buttons)),
    text("p.about", "Choose a model to see the frames that it was given.", key),
    table,
    glossary([[name, about]]),
  );
}

function repliesTable(item, replies, where, onChoice) {
  const metric = chosenMetric(where);
  const board = guide.boards[where.board];
  const { groups } = board;
  const body = text("tbody");
  const seen = text("tr.seen");
  for (const [group, models] of groups) {
    const own = models.flatMap((model) => replies.filter((reply) => reply.model === model));
    if (own.length && groups.length > 1) body.append(text("tr.group", element("th", { colSpan: 5 }, guide.groups[group])));
    for (const reply of own) {
      const row = body.appendChild(replyRow(item, reply, metric, board));
      const open = () => {
        body.querySelector(".chosen")?.classList.remove("chosen");
        row.classList.add("chosen");
        seen.replaceChildren(element("td", { colSpan: 5 }, framesSeen(item, reply, board)));
        row.after(seen);
      };
      row.onclick = () => {
        open();
        onChoice(reply.model);
      };
      if (reply.model === where.model) open();
    }
  }
  const titles = ["model", "reply", board.parsed ? "read as" : "diff"].map((title) => text("th", title));
  const head = text("tr", titles, text("th.number", metric.name), text("th.outcome", "outcome"));
  return text("table.replies", text("thead", head), body);
}

function replyRow(item, reply, metric, board) {
  const notes = [
    reply.run && `run ${reply.run}`,
    reply.status === "truncated" && "stopped at the reply limit",
    reply.cut && "shortened here; the predictions table has it whole",
    reply.detail,
    reply.judge_reply && `judge: ${reply.judge_reply}`,
  ];
  return text(
    "tr.pick",
    text("th", text("button", reply.model)),
    text(
      "td",
      text("div.words", replyWords(reply.reply, reply.status)),
      notes.map((note) => note && text("small", note)),
      reasoningOf(reply),
    ),
    board.parsed ? cell("td", "read as", readAs(item, reply, board)) : cell("td", "diff", diffOf(item.diffs[reply.diff] ?? [])),
    cell("td.number", metric.name, figure(metric, reply.scores[metric.key])),
    text("td", outcomePill(outcomeOf(reply, metric))),
  );
}

function reasoningOf({ reasoning, reasoning_tokens: tokens, reasoning_cut: cut }) {
  const length = tokens ? `, ${counted(tokens, "token")}` : "";
  if (!reasoning) return length && text("small", `hidden reasoning${length}`);
  const words = text("div.words", (cut ? "… " : "") + reasoning);
  return text("details.reasoning", text("summary", `Reasoning${length}`), words);
}

function diffOf(pieces) {
  const marked = ([lacks, adds]) => [lacks && text("del", lacks), adds && text("ins", adds)];
  return text("div.words.diff", pieces.flatMap((piece) => (Array.isArray(piece) ? marked(piece) : piece)));
}

function readAs({ target, duration }, { read }, { timed }) {
  if (read == null) return text("span.faint", timed ? "no time" : "no answer");
  if (!timed || target == null) return String(read);
  if (read > duration + 0.05) return text("span", clock(read), text("span.faint", " · past the video's end"));
  const off = Math.round((read - target) * 10) / 10;
  const words = off ? `${Math.abs(off)} s ${off > 0 ? "late" : "early"}` : "exact";
  return text("span", clock(read), text("span.faint", ` · ${words}`));
}

function framesSeen(item, reply, board) {
  const strip = item.strips[reply.strip];
  const asked = item.prompts[reply.prompt];
  const prompt = asked && text("details", text("summary", "Prompt"), text("div.words", asked));
  const steps = reply.steps && agentSteps(JSON.parse(reply.steps));
  if (!strip) return [steps, text("p.faint", "It was given no frames."), prompt];
  const notes = [
    `It was given ${counted(strip.count, "frame")}`,
    strip.cropped && "enlarged around the text",
    reply.fit === "thin" && "thinned to fit its limits",
    strip.frames.length < strip.count && `of which ${strip.frames.length} are pictured here`,
  ];
  // A crop from the right moment may still have left the evidence out.
  const timed = item.time != null && item.start != null && reply.miss !== "not_sampled";
  const pictured = [];
  const given = reply.frame_width && [reply.frame_width, reply.frame_height];
  const frames = strip.frames.map(([time, picture]) => {
    const shown = timed && item.start <= time && time < item.end;
    const label = clock(time) + (shown ? " · evidence" : "");
    if (!picture) return text("div", text("span.gone", "video missing"), label);
    const [src, box] = [pictureAt(picture), shown && !strip.cropped && item.box];
    const place = pictured.push({ src, box, given, size: item.size, label: `${label} · as ${reply.model} was given it` }) - 1;
    const image = element("img", { loading: "lazy", alt: "", src });
    return element(shown ? "button.shown" : "button", { onclick: () => openViewer(pictured, place) }, image, label);
  });
  return [
    steps,
    text("p", `${notes.filter(Boolean).join(", ")}.`),
    strip.count > 1 && ruler(item, board.timed ? reply.read : null, strip),
    text(frames.length > 4 ? "div.strip" : "div.strip.few", frames),
    prompt,
  ];
}

/** An agent's turns: what it noted, what it searched for, and what it was then shown. */
function agentSteps(steps) {
  const hit = (found) => (found.text ? `“${found.text}” at ${clock(found.clearest)}` : clock(found));
  const search = ({ where, query, found }) =>
    text("details", text("summary", `Searched the ${where} for “${query}”: ${counted(found.length, "result")}`), text("div.words", found.map(hit).join("\n")));
  const look = ({ time, region }) => clock(time) + (region?.length ? " (enlarged)" : "");
  const step = ({ notes, searches, shown, problem }, place) =>
    text(
      "li",
      (notes || problem) && text("div.words", notes || problem),
      searches.map(search),
      shown.length > 0 && text("small", `${place ? "Looked at" : "Was first shown"} ${shown.map(look).join(", ")}`),
    );
  return text("ol.turns", steps.map(step));
}

/** Where the frames fall, beside the evidence and the time that the reply named. */
function ruler(item, seconds, { times, count }) {
  const [start, end] = item.time == null ? [] : [item.start ?? item.time, item.end ?? item.time];
  const moments = [times[0], times.at(-1), start, end, seconds].filter((time) => time != null);
  const [first, last] = [Math.min(...moments), Math.max(...moments)];
  const mark = (kind, from, to = from) => {
    const made = text(`i.${kind}`);
    made.style.left = percent((from - first) / (last - first));
    made.style.width = percent((to - from) / (last - first));
    return made;
  };
  const marks = [
    start != null && mark("target", start, end),
    ...(times.length < count ? [mark("band", ...times)] : times.map((time) => mark("frame", time))),
    seconds != null && mark("said", seconds),
  ];
  const key = [
    text("span.swatch.missed", "frames"),
    start != null && text("span.swatch.right", "evidence"),
    seconds != null && text("span.swatch.said", "reply"),
  ];
  const scale = text("div.scale", text("span", clock(first)), text("span", key), text("span", clock(last)));
  return text("div", text("div.ruler", marks), scale);
}
