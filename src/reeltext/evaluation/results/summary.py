"""Turns scored rows into leaderboard rows."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from operator import itemgetter
from statistics import fmean
from typing import Any

import polars as pl

from reeltext.evaluation.results.outcomes import UNDIAGNOSED, is_right, kind_of_miss
from reeltext.evaluation.results.replicates import between_runs
from reeltext.metrics.intervals import MIN_CLUSTERS, clustered_interval
from reeltext.metrics.paired import paired_difference
from reeltext.study.tables import Table
from reeltext.tasks.baseline import GUESSER
from reeltext.tasks.catalog import AnyTask
from reeltext.tasks.rows import ELSEWHERE, Role
from reeltext.tasks.task import Metric

OVERALL = "all"
RANKED: tuple[Role, ...] = ("protocol", "guided", "agent")
"""Each of these roles is a ranking of its own. The others are not ranked."""
_AXES = ("window_minutes", "subdomain", "category", "axis")


@dataclass(frozen=True, kw_only=True)
class Standing:
    """A row of the leaderboard: one model's mean on one metric, over some of a task's items."""

    task: str
    model: str
    role: Role = "protocol"
    reference_to: str | None = None
    domain: str | None
    """Null on a tag's row, so that a filter on the domain never meets one."""
    metric: str
    value: float
    n: int
    """Items scored. An item asked at several window lengths counts once, by its mean."""
    n_videos: int
    ci_low: float | None
    ci_high: float | None
    chance: float | None
    window_minutes: int | None = None
    subdomain: str | None = None
    category: str | None = None
    dataset: str | None = None
    tag: str | None = None
    axis: str | None = None
    """The place on a task's axis, where that has no column of its own here."""
    domain_mean: float | None = None
    """On an overall row: the mean over domains, each counting alike."""
    beats: tuple[str, ...] = ()
    """On an overall row: the models of its role, and its own evidence row, that it really leads."""
    next_model: str | None = None
    """On an overall row: the next best of its role. The gap is the paired difference from it."""
    gap: float | None = None
    gap_ci_low: float | None = None
    gap_ci_high: float | None = None
    gap_real: bool | None = None
    coverage: float
    """The share of requests that have this score. Errors and unjudged replies are the rest."""
    n_reviewed: int
    n_model_labelled: int
    n_unparsed: int
    n_refused: int
    n_truncated: int
    n_overflow: int
    refusal_rate: float
    frames: float | None
    """The mean number of frames given."""
    pixels: float | None
    """The mean size of a frame, as given."""
    seconds_per_request: float | None
    input_tokens: int
    output_tokens: int
    usd: float
    judge: str | None
    settings: str | None
    notes: tuple[str, ...]
    n_missed: int = 0
    """Requests that are not right by this metric."""
    main_cause: str | None = None
    """The commonest of their known causes, and how many have it."""
    n_main_cause: int = 0
    full_size: bool = False
    """Whether all its frames were given as large as the videos have them."""
    gap_p: float | None = None
    """The gap's p-value, after Holm's correction for all the gaps of the leaderboard."""
    at_chance: bool = False
    """Whether a test that is paired by item fails to tell it from chance."""
    repeats: int = 1
    spread: float | None = None
    """With several replicates: the standard deviation of their means."""
    benchmark: str | None = None
    """The name, version and hash of the benchmark that it is a result on."""
    departures: tuple[str, ...] = ()
    """How the study's items or settings differ from that benchmark's."""

    @property
    def cell(self) -> tuple[object, ...]:
        """A key that is equal for the rows of different models that are compared."""
        return self.task, self.domain or ("tag", self.tag), self.metric, self.place, self.dataset

    @property
    def place(self) -> int | str | None:
        """Where it lies on its task's axis."""
        places = (getattr(self, column) for column in _AXES)
        return next((place for place in places if place is not None), None)

    @property
    def overall(self) -> bool:
        return self.domain == OVERALL and self.place is None


LEADERBOARD = Table("leaderboard", Standing, partitioned_by=())


def summarise(task: AnyTask, model: str, scores: pl.DataFrame) -> list[Standing]:
    """`summarise_models`, for scores that are all one model's."""
    return summarise_models(task, scores.with_columns(model=pl.lit(model)))


def summarise_models(task: AnyTask, scores: pl.DataFrame) -> list[Standing]:
    """A row for each model and metric: overall, by domain and along the task's axis.

    Each public dataset has its own rules, and so its own rows.
    """
    standings: list[Standing] = []
    for dataset, rows in by_dataset(scores):
        cells = [rows.with_columns(domain=pl.lit(OVERALL)), rows.drop_nulls("domain")]
        keys = ["model", "domain"]
        if task.axis:
            column = task.axis if task.axis in _AXES else "axis"
            place = pl.col(task.axis).cast(LEADERBOARD.schema[column]).alias(column)
            placed = comparable(task, cells[0]).with_columns(place)
            cells = [*(part.drop(column, strict=False) for part in cells), placed]
            keys.append(column)
        found = [
            Standing(task=task.name, dataset=dataset, **row)
            for row in summarise_cells(
                task.metrics, pl.concat(cells, how="diagonal"), keys, parsed=task.parsed
            )
        ]
        found.sort(key=lambda row: (row.model, not row.overall))
        standings += _with_domain_means(found)
    return standings


def by_dataset(scores: pl.DataFrame) -> list[tuple[str | None, pl.DataFrame]]:
    """The scores split by public set. The study's own items come first, under None."""
    if "dataset" not in scores.columns:
        return [(None, scores)]
    names = scores["dataset"].unique().sort()
    return [(name, scores.filter(pl.col("dataset").eq_missing(name))) for name in names]


def comparable(task: AnyTask, rows: pl.DataFrame) -> pl.DataFrame:
    """The rows with a place on the task's axis: for lengths, of items present at every one."""
    placed = rows.drop_nulls(task.axis)
    if task.axis != "window_minutes":
        return placed
    lengths = pl.col("window_minutes").n_unique()
    return placed.filter(lengths.over("model", "id") == lengths.over("model"))


def summarise_cells(
    metrics: Sequence[Metric], rows: pl.DataFrame, keys: Sequence[str], parsed: str | None = None
) -> Iterator[dict[str, Any]]:
    """The fields of a standing, for each metric and each combination of `keys` that has scores."""
    scored = [metric for metric in metrics if rows[metric.name].count()]
    queries = [_cells(metric, rows, keys, parsed) for metric in scored]
    for metric, cells in zip(scored, pl.collect_all(queries), strict=True):
        for cell in cells.iter_rows(named=True):
            values, videos, chances = cell.pop("values"), cell.pop("videos"), cell.pop("chances")
            between = cell.pop("run_variance", 0.0)
            interval = clustered_interval(values, videos, metric.scale, between)
            if (cell.get("model"), cell["role"]) == (GUESSER, "baseline"):
                cell["at_chance"] = True
            elif interval and None not in chances:
                lead = paired_difference(values, chances, videos, metric.scale, between)
                cell["at_chance"] = not lead.real
            causes = Counter(cause for cause in cell.pop("causes") if cause != UNDIAGNOSED)
            cause, count = max(sorted(causes.items()), key=itemgetter(1), default=(None, 0))
            yield cell | {
                "main_cause": cause,
                "n_main_cause": count,
                "metric": metric.name,
                "ci_low": max(interval[0], metric.limits[0]) if interval else None,
                "ci_high": min(interval[1], metric.limits[1]) if interval else None,
                "notes": tuple(
                    _notes(cell["notes"], cell["n_videos"], has_interval=bool(interval))
                ),
            }


def _cells(
    metric: Metric, rows: pl.DataFrame, keys: Sequence[str], parsed: str | None
) -> pl.LazyFrame:
    planned = rows.lazy().with_columns(planned=pl.len().over(keys))
    scored = planned.drop_nulls(metric.name)
    items = scored.group_by(*keys, "id", maintain_order=True).agg(
        pl.col(metric.name, metric.chance).mean(),
        pl.col("source_hash", "review", "model_labelled").first(),
    )
    counts = items.group_by(keys).agg(
        values=metric.name,
        videos="source_hash",
        chances=metric.chance,
        value=pl.col(metric.name).mean(),
        chance=pl.col(metric.chance).mean(),
        n=pl.len(),
        n_videos=pl.col("source_hash").filter(pl.col("source_hash") != "").n_unique(),
        n_reviewed=(pl.col("review") != "unreviewed").sum(),
        n_model_labelled=pl.col("model_labelled").sum(),
    )
    conditions = scored.group_by(keys).agg(**_conditions(metric, parsed))
    if rows["replicate"].max():
        counts = counts.join(between_runs(metric, scored, keys), keys, nulls_equal=True)
    return counts.join(conditions, keys, nulls_equal=True).sort(keys)


def _conditions(metric: Metric, parsed: str | None) -> dict[str, pl.Expr]:
    status = pl.col("status")
    replied, missed = pl.col("prediction").is_not_null(), ~is_right(metric)
    notes = {
        "helped to build these items": pl.col("helped_build"),
        "judged itself": pl.col("judged_itself") & metric.judged,
        "run elsewhere": pl.col("engine") == ELSEWHERE,
        "not ranked: several models replied, see served_by": pl.col("role") == "mixed",
        "frames thinned to fit": pl.col("fit") == "thin",
        "run past its context": pl.col("fit") == "extrapolate",
    }
    return {
        "role": pl.col("role").first().fill_null("protocol"),
        "reference_to": pl.col("reference_to").first(),
        "coverage": pl.len() / pl.col("planned").first(),
        "n_unparsed": (pl.col(parsed).is_null() & replied).sum() if parsed else pl.lit(0),
        "n_refused": (status == "refused").sum(),
        "n_truncated": (status == "truncated").sum(),
        "n_overflow": (status == "overflow").sum(),
        "n_missed": missed.sum(),
        "causes": kind_of_miss().filter(missed & pl.col("role").is_in(RANKED)),
        "full_size": pl.col("full_size").fill_null(False).all(),
        "refusal_rate": (status == "refused").mean(),
        "frames": pl.col("n_frames").mean(),
        "pixels": (pl.col("frame_width") * pl.col("frame_height")).mean(),
        "seconds_per_request": pl.col("elapsed").mean(),
        "input_tokens": pl.col("input_tokens").sum(),
        "output_tokens": pl.col("output_tokens").sum(),
        "usd": pl.col("usd").sum(),
        "judge": pl.col("judge").first() if metric.judged else pl.lit(None),
        "settings": pl.col("settings").first(),
        "notes": pl.struct(applies.any().alias(note) for note, applies in notes.items()),
    }


def _notes(conditions: Mapping[str, bool], videos: int, *, has_interval: bool) -> Iterator[str]:
    if not videos:
        yield "no interval without a `video` column, since answers on one video are alike"
    elif not has_interval:
        yield f"no interval with fewer than {MIN_CLUSTERS} videos"
    yield from (note for note, applies in conditions.items() if applies)


def _with_domain_means(standings: Sequence[Standing]) -> Iterator[Standing]:
    by_domain = defaultdict(list)
    for row in standings:
        if row.domain not in (OVERALL, None):
            by_domain[row.model, row.metric].append(row.value)
    for row in standings:
        values = by_domain[row.model, row.metric]
        yield replace(row, domain_mean=fmean(values)) if row.overall and values else row
