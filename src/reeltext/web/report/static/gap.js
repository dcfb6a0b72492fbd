// The paired gap between two rows, with the interval of `metrics/paired.py`.

const sumOf = (values) => values.reduce((sum, value) => sum + value, 0);

/** `rows` are one model's requests, each with `rivalScore`. `index` is the board's `items` data. */
function pairedGap(rows, metric, where, index) {
  const items = groupsOf(rows, "item").map((own) => ({
    cluster: index.cluster[own[0].item],
    gap: mean(own.map((row) => row[metric.key] - row.rivalScore)),
  }));
  const gaps = items.map(({ gap }) => gap);
  const value = mean(gaps);
  const videos = groupsOf(items, "cluster");
  if (videos.length < index.minClusters) return { value };
  const runs = sumOf([where.model, where.versus].map((model) => index.runVariance[model]?.[metric.key] ?? 0));
  const reach = (variance, count) => index.tQuantiles[Math.min(count, index.tQuantiles.length - 1)] * Math.sqrt(variance + runs);
  const squares = sumOf(videos.map((own) => sumOf(own.map(({ gap }) => gap - value)) ** 2));
  let margin = reach((squares * videos.length) / (videos.length - 1) / gaps.length ** 2, videos.length);
  let limit = Infinity;
  const top = index.scales[metric.key];
  if (top != null) {
    const padded = [...gaps, top, -top];
    const centre = mean(padded);
    margin = Math.max(margin, reach(mean(padded.map((gap) => (gap - centre) ** 2)) / padded.length, gaps.length));
    limit = gaps.reduce((most, gap) => Math.max(most, Math.abs(gap)), top);
  }
  return { value, low: Math.max(value - margin, -limit), high: Math.min(value + margin, limit) };
}

/** The gap, its interval and its verdict. Where the leaderboard tested the pair, its verdict holds. */
function gapWords(rows, metric, where, index) {
  if (!rows.length) return `no ${metric.name} in common`;
  const { value, low, high } = pairedGap(rows, metric, where, index);
  const gap = `gap in ${metric.name}: ${figure(metric, value, "always")}`;
  if (where.outcome || where.find) return `${gap}, not tested, since the filter picks requests by their replies`;
  if (low == null) return `${gap}, which cannot be tested with fewer than ${index.minClusters} videos`;
  const interval = `${gap} (95% interval ${figure(metric, low, "always")} to ${figure(metric, high, "always")})`;
  if (low <= 0 && high >= 0) return `${interval}, which is unproven: it could be luck`;
  const board = guide.boards[where.board];
  const isFiltered = where.domain || where.tags || board.facets.some(({ key }) => where[key]);
  const areRivals = board.groups.some(
    ([group, models]) => board.ranked.includes(group) && models.includes(where.model) && models.includes(where.versus),
  );
  const beats = (one, other) => board.beats[metric.key]?.[one]?.includes(other);
  if (!isFiltered && (beats(where.model, where.versus) || beats(where.versus, where.model))) return `${interval}, which is real`;
  if (!isFiltered && areRivals) return `${interval}, which is unproven among all the comparisons of this report`;
  return `${interval}, which is real when tested alone`;
}
