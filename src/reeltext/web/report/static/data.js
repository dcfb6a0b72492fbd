// Data comes as scripts that call `arrived`, since a page on file:// cannot fetch.

const loads = new Map();
const waiting = new Map();

function arrived(name, value) {
  waiting.get(name)(value);
}

function load(name) {
  const begin = (resolve, reject) => {
    waiting.set(name, resolve);
    const onerror = () => {
      loads.delete(name);
      reject(new Error(`data/${name}.js is missing. Keep this page with the rest of its folder.`));
    };
    document.head.append(element("script", { src: `data/${name}.js`, onerror }));
  };
  if (!loads.has(name)) loads.set(name, new Promise(begin));
  return loads.get(name);
}

function records(columns) {
  const names = Object.keys(columns);
  return columns[names[0]].map((_, place) => {
    const record = {};
    for (const name of names) record[name] = columns[name][place];
    return record;
  });
}

/** One model's requests on a board, each with its item's id, question and place. */
async function requestsOf(board, model) {
  const items = await load(`${board}/items`);
  const number = items.models.indexOf(model);
  if (number < 0) throw new Error("This report has no such model.");
  const rows = await load(`${board}/rows-${number}`);
  const joined = { ...rows };
  for (const name of ["id", "video_id", "domain", "tags", "question", "expected"]) {
    joined[name] = rows.item.map((item) => items[name][item]);
  }
  return (rows.records ??= records(joined));
}

const prefixOf = (tag) => (tag.includes(":") ? tag.split(":")[0] : "");
const tagsAt = (where) => where.tags?.split(",") ?? [];

const ALL_MISSES = "misses";

function hasOutcome(row, metric, wanted) {
  const outcome = outcomeOf(row, metric);
  return wanted === ALL_MISSES ? outcome != null && outcome !== "right" : outcome === wanted;
}

/** The requests that an address picks out. With `versus`, each has the other model's as `rival`. */
async function requestsAt(where) {
  const metric = chosenMetric(where);
  const columns = ["domain", ...guide.boards[where.board].facets.map(({ key }) => key)];
  const words = where.find?.toLowerCase().split(/\s+/).filter(Boolean) ?? [];
  // Tags with one prefix are alternatives, and different prefixes must all hold.
  const tags = [...Map.groupBy(tagsAt(where), prefixOf).values()];
  const holdsWords = (row) => {
    const said = [row.question, row.expected, row.reply, row.video_id].join("\n").toLowerCase();
    return words.every((word) => said.includes(word));
  };
  const rows = (await requestsOf(where.board, where.model)).filter(
    (row) =>
      columns.every((name) => !where[name] || row[name] === where[name]) &&
      (!where.outcome || hasOutcome(row, metric, where.outcome)) &&
      tags.every((group) => group.some((tag) => row.tags?.includes(tag))) &&
      (!words.length || holdsWords(row)),
  );
  if (!where.versus) return rows;
  const key = (row) => `${row.item}/${row.window_minutes}`;
  const scored = (await requestsOf(where.board, where.versus)).filter((row) => row[metric.key] != null);
  const theirs = Map.groupBy(scored, key); // A model with replicates has several.
  return rows
    .filter((row) => row[metric.key] != null && theirs.has(key(row)))
    .map((row) => {
      const rivals = theirs.get(key(row));
      return { ...row, rival: rivals[0], rivalScore: mean(rivals.map((rival) => rival[metric.key])) };
    });
}

const isFlip = (row, metric) => (outcomeOf(row, metric) === "right") !== (outcomeOf(row.rival, metric) === "right");

/** Of two models' requests, those that only one got right, and then those with other part marks. */
function listed(rows, where) {
  if (!where.versus) return rows;
  const metric = chosenMetric(where);
  const differing = rows.filter((row) => !isFlip(row, metric) && row[metric.key] !== row.rival[metric.key]);
  return [...rows.filter((row) => isFlip(row, metric)), ...differing];
}

async function detailOf(board, id) {
  const items = await load(`${board}/items`);
  const item = items.id.indexOf(id);
  if (item < 0) throw new Error("This report has no such question.");
  return (await load(`${board}/detail-${Math.floor(item / items.perFile)}`))[item];
}
