"""Compares two models on the questions that both answered."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import polars as pl

from reeltext.errors import ReeltextError
from reeltext.evaluation.results.citations import Citation, Citations
from reeltext.evaluation.results.gaps import corrected
from reeltext.evaluation.results.leaderboard import current_scores
from reeltext.evaluation.results.pairing import TRIAL, difference, paired_items
from reeltext.evaluation.results.summary import by_dataset
from reeltext.metrics.holm import ALPHA
from reeltext.study import manifest
from reeltext.study.folder import StudyFolder
from reeltext.study.tags import ORIGINS, tagged
from reeltext.tasks.catalog import TASKS, AnyTask


@dataclass(frozen=True, kw_only=True)
class Gap:
    """Two models' means on one metric, and their paired difference."""

    metric: str
    a: float
    b: float
    difference: float
    """A less B."""
    ci_low: float | None
    ci_high: float | None
    n: int
    n_videos: int
    real: bool
    better: str | None
    """The model that is ahead, if the gap is real."""
    p_value: float | None = None
    """After Holm's correction for the other gaps between these two models."""


@dataclass(frozen=True, kw_only=True)
class Flip:
    """A request that one model got right and the other missed."""

    id: str
    video_id: str
    domain: str
    window_minutes: int | None
    question: str
    expected: str
    right: str
    """The model that got it right."""
    a_reply: str
    b_reply: str
    cause: str | None
    """Why the other missed it, where that is known."""


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """Two models on one task and dataset."""

    task: str
    dataset: str | None
    a: str
    b: str
    gaps: list[Gap]
    flipped: list[Flip]
    by_origin: dict[str, list[Gap]] = field(default_factory=dict)
    """The gaps of each origin by its tag, if `gaps` pools generated, imported or reviewed items."""
    benchmark: str | None = None
    departures: tuple[str, ...] = ()
    """How the questions, the study's settings or either model's differ from that benchmark's."""


def compare(
    study: StudyFolder,
    a: str,
    b: str,
    tasks: Sequence[AnyTask],
    domains: Sequence[str],
    tags: Sequence[str] = (),
) -> list[Comparison]:
    """One comparison for each task and dataset in which the two share a scored request."""
    a, b = study.registry.resolve(a), study.registry.resolve(b)
    if a == b:
        raise ReeltextError(f"Both models are {a}. Name two different ones.")
    scores = {name: current_scores(study, task) for name, task in TASKS.items()}
    _check_scored([a, b], sorted({m for rows in scores.values() for m in rows["model"].unique()}))
    comparisons, citations = [], Citations(study)
    for task in tasks:
        chosen = scores[task.name].filter(pl.col("domain").is_in(domains), tagged(tags))
        for dataset, rows in by_dataset(chosen):
            first, second = rows.filter(model=a), rows.filter(model=b)
            if gaps := list(_gaps(task, first, second)):
                flipped = _flipped(task, first, second)
                citation = citations.of(task, dataset, tags)
                comparisons.append(
                    Comparison(
                        task=task.name,
                        dataset=dataset,
                        a=a,
                        b=b,
                        gaps=gaps,
                        flipped=flipped,
                        by_origin=_by_origin(task, first, second),
                        benchmark=citation.benchmark,
                        departures=(
                            *citation.departures,
                            *_own_departures(study, citations, citation, (a, b), domains),
                        ),
                    )
                )
    if not comparisons:
        raise ReeltextError(
            f"{a} and {b} answered no question in common here. Widen --task, --domain or --tag, "
            f"or run `reeltext evaluate --model {a} --model {b}`."
        )
    return _with_verdicts(comparisons)


def _own_departures(
    study: StudyFolder,
    citations: Citations,
    citation: Citation,
    models: Sequence[str],
    domains: Sequence[str],
) -> Iterator[str]:
    """How this comparison departs from the benchmark: by its domains, or by a model's settings."""
    if set(domains) < set(manifest.domains(study)):
        yield f"only the domains {', '.join(domains)}"
    registered = set(study.registry.registered()) & set(models) if citation.is_locked else ()
    for entry in study.registry.valid(sorted(registered)):
        yield from (f"for {entry.name}, {change}" for change in citations.overrides(entry.spec))


def _with_verdicts(comparisons: Sequence[Comparison]) -> list[Comparison]:
    """The comparisons after Holm's correction over all their gaps, which decides what is real."""
    listed = [
        ((one.task, one.dataset), gap is one.gaps[0], gap)
        for one in comparisons
        for gaps in (one.gaps, *one.by_origin.values())
        for gap in gaps
    ]
    p_values = corrected([(board, is_first, gap.p_value) for board, is_first, gap in listed])
    verdicts = iter(
        replace(gap, p_value=p)
        if p is not None and p < ALPHA
        else replace(gap, p_value=p, real=False, better=None)
        for (_, _, gap), p in zip(listed, p_values, strict=True)
    )
    return [
        replace(
            one,
            gaps=[next(verdicts) for _ in one.gaps],
            by_origin={tag: [next(verdicts) for _ in gaps] for tag, gaps in one.by_origin.items()},
        )
        for one in comparisons
    ]


def _check_scored(models: Sequence[str], scored: Sequence[str]) -> None:
    for model in models:
        if model not in scored:
            choice = f", or choose from {', '.join(scored)}" if scored else ""
            raise ReeltextError(f"{model!r} has no scores. Run `reeltext evaluate` on it{choice}.")


def _by_origin(task: AnyTask, first: pl.DataFrame, second: pl.DataFrame) -> dict[str, list[Gap]]:
    gaps = {tag: list(_gaps(task, first.filter(tagged([tag])), second)) for tag in ORIGINS}
    present = {tag: found for tag, found in gaps.items() if found}
    return present if len(present) > 1 else {}


def _gaps(task: AnyTask, first: pl.DataFrame, second: pl.DataFrame) -> Iterator[Gap]:
    for metric in task.metrics:
        if not (gap := difference(metric, first, second)):
            continue
        a, b = paired_items(metric, first, second).select("first", "second").mean().row(0)
        ahead = first if metric.sign * gap.value > 0 else second
        yield Gap(
            metric=metric.name,
            a=a,
            b=b,
            difference=gap.value,
            ci_low=gap.ci_low,
            ci_high=gap.ci_high,
            n=gap.n,
            n_videos=gap.n_videos,
            real=gap.real,
            better=ahead.item(0, "model") if gap.real else None,
            p_value=gap.p_value,
        )


def _flipped(task: AnyTask, first: pl.DataFrame, second: pl.DataFrame) -> list[Flip]:
    """The requests that only one model got right. Of several replicates, the first counts."""
    first, second = first.filter(replicate=0), second.filter(replicate=0)
    reply = pl.when(pl.col("prediction").is_null()).then(pl.format("({})", "status"))
    first, second = (rows.with_columns(reply=reply.otherwise("reply")) for rows in (first, second))
    both = first.join(second, TRIAL, nulls_equal=True, suffix="_b", maintain_order="left")
    flips = both.filter(pl.col("missed") != pl.col("missed_b")).select(
        *TRIAL,
        "video_id",
        "domain",
        question=task.asked(),
        expected=task.expected(),
        right=pl.when("missed").then("model_b").otherwise("model"),
        a_reply="reply",
        b_reply="reply_b",
        cause=pl.coalesce("cause", "cause_b"),
    )
    return [Flip(**row) for row in flips.iter_rows(named=True)]
