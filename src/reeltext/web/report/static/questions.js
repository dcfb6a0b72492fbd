// The list of questions behind a cell.

const ROWS_A_PAGE = 100;

async function questionsView(where) {
  const board = guide.boards[where.board];
  const summary = text("p.lede");
  const list = text("div");
  async function fill() {
    const rows = await requestsAt(where);
    summary.replaceChildren(summarise(rows, where, await load(`${where.board}/items`)));
    const shown = listed(rows, where);
    list.replaceChildren(...(shown.length ? listOf(shown, where) : [text("p.nothing", "No question matches.")]));
  }
  await fill();
  const find = element("input", { type: "search", value: where.find ?? "", placeholder: "any words" });
  find.oninput = () => {
    where.find = find.value;
    remember({ find: find.value });
    fill();
  };
  const filters = filtersFor(await requestsOf(where.board, where.model), where);
  const { name, about } = chosenMetric(where);
  const terms = [[name, about], guide.outcomes[where.outcome], ...tagsAt(where).map((tag) => guide.tagTerms[tag])];
  return [
    text("p.crumbs", element("a", { href: `#${where.board}` }, board.title), "›", text("span", "Questions")),
    text("h2", where.versus ? `${where.model} against ${where.versus}` : where.model),
    summary,
    text("div.panel", text("div.filters", filters, text("label", "find", find)), glossary(terms), list),
  ];
}

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
const groupsOf = (rows, name) => [...Map.groupBy(rows, (row) => row[name]).values()];

/** Each item counts once, however many lengths it was asked at. */
const itemMean = (rows, valueOf) => mean(groupsOf(rows, "item").map((own) => mean(own.map(valueOf))));

/** Ends with the figure of the cell that led here. */
function summarise(rows, where, index) {
  const metric = chosenMetric(where);
  const scoreOf = (row) => row[metric.key];
  const scored = rows.filter((row) => scoreOf(row) != null);
  if (where.versus) {
    const flips = rows.filter((row) => isFlip(row, metric));
    const others = listed(rows, where).length - flips.length;
    const won = flips.filter((row) => outcomeOf(row, metric) === "right").length;
    const sides = `only ${where.model} is right on ${won}, and only ${where.versus} on ${flips.length - won}`;
    const parts = [`${counted(flips.length, "request")} flipped: ${sides}`, others && `${others} more with different part marks`];
    return [...parts, gapWords(rows, metric, where, index)].filter(Boolean).join(" · ");
  }
  const items = groupsOf(scored, "item").length;
  const parts = where.mean ? groupsOf(scored, "domain") : [scored];
  const value = mean(parts.map((own) => itemMean(own, scoreOf)));
  return [
    counted(items, "question"),
    scored.length > items && counted(scored.length, "request"),
    rows.length > scored.length && `${rows.length - scored.length} unscored`,
    items && `${metric.name}${where.mean ? `, mean of ${counted(parts.length, "domain")}` : ""}: ${figure(metric, value)}`,
  ]
    .filter(Boolean)
    .join(" · ");
}

const outcomeName = (key) => (key === ALL_MISSES ? "all misses" : (guide.outcomes[key]?.[0] ?? key));

function filtersFor(rows, where) {
  const board = guide.boards[where.board];
  const models = board.groups.flatMap(([, names]) => names);
  const present = (valueOf) =>
    [...new Set(rows.map(valueOf))]
      .filter((value) => value != null)
      .sort((a, b) => a.localeCompare(b, "en", { numeric: true }));

  /** `change` turns the chosen value into parts of the address. */
  function choice(label, name, values, options = {}) {
    const { blank, describe = String, chosen = where[name], fewest = 2 } = options;
    const { change = (value) => ({ [name]: value }) } = options;
    if (chosen && !values.includes(chosen)) values = [...values, chosen];
    if (values.length < fewest && !chosen) return null;
    const offered = values.map((value) => new Option(describe(value), value, false, value === chosen));
    const select = element("select", { name }, blank && new Option(blank, ""), offered);
    select.onchange = () => location.assign(address("questions", { ...where, ...change(select.value) }));
    return text("label", label, select);
  }

  function tagChoice({ prefix, name, tags }) {
    const others = tagsAt(where).filter((tag) => prefixOf(tag) !== prefix);
    return choice(name, `tag-${prefix}`, tags, {
      blank: "all",
      fewest: prefix ? 2 : 1,
      chosen: tagsAt(where).filter((tag) => prefixOf(tag) === prefix).join(),
      describe: (tag) => guide.tagTerms[tag]?.[0] ?? tag.replace(`${prefix}:`, ""),
      change: (tag) => ({ tags: [...others, tag].filter(Boolean).join() }),
    });
  }

  const metric = chosenMetric(where);
  const metricName = (key) => chosenMetric({ ...where, metric: key }).name;
  const facetChoice = ({ key, name, labels }) =>
    choice(name, key, present((row) => row[key]), { blank: "all", describe: (value) => labels[value] ?? value });
  const outcomes = present((row) => outcomeOf(row, metric));
  const misses = outcomes.filter((outcome) => outcome !== "right");
  const offered = [...outcomes.filter((outcome) => outcome === "right"), ...(misses.length ? [ALL_MISSES, ...misses] : [])];
  return [
    choice("model", "model", models.filter((model) => model !== where.versus)),
    choice("score", "metric", board.metrics.map(({ key }) => key), { chosen: metric.key, describe: metricName }),
    choice("domain", "domain", present((row) => row.domain), { blank: "all" }),
    ...board.facets.map(facetChoice),
    ...board.tags.map(tagChoice),
    choice("outcome", "outcome", offered, { blank: "all", describe: outcomeName }),
    choice("flipped against", "versus", models.filter((model) => model !== where.model), { blank: "none", fewest: 1 }),
  ];
}

function listOf(rows, where) {
  const metric = chosenMetric(where);
  const body = text("tbody");
  const more = text("button.more");
  more.onclick = () => {
    const shown = body.children.length;
    body.append(...rows.slice(shown, shown + ROWS_A_PAGE).map((row) => listRow(row, where, metric)));
    const left = rows.length - body.children.length;
    more.textContent = `Show more (${left.toLocaleString("en")} left)`;
    more.style.display = left ? "" : "none";
  };
  more.onclick();
  const replies = where.versus ? [where.model, where.versus] : ["reply"];
  const titles = ["question", "expected", ...replies].map((title) => text("th", title));
  const head = text("tr", titles, text("th.number", metric.name), text("th.outcome", "outcome"));
  return [text("div.wide", text("table.list", text("thead", head), body)), more];
}

function listRow(row, where, metric) {
  const href = address("question", { ...where, id: row.id, window: row.window_minutes });
  const place = [row.video_id, row.domain, row.window_minutes && `${row.window_minutes} min`];
  const words = (column, content) => cell("td", column, text("span.clamp", content));
  return element(
    "tr",
    { onclick: (event) => event.target.closest("a") || !getSelection().isCollapsed || location.assign(href) },
    text("td", element("a.clamp", { href }, row.question), text("small", place.filter(Boolean).join(" · "))),
    words("expected", row.expected),
    words(row.rival ? where.model : "reply", replyWords(row.reply, row.status)),
    row.rival && words(where.versus, replyWords(row.rival.reply, row.rival.status)),
    cell("td.number", metric.name, figure(metric, row[metric.key])),
    text("td", outcomePill(outcomeOf(row, metric))),
  );
}
