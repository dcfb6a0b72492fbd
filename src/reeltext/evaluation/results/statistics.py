"""Figures that describe the benchmark itself: TextVidBench's Figure 4, and how it was built."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl
from pydantic import TypeAdapter

from reeltext.evaluation.results.leaderboard import current
from reeltext.evaluation.trials import plan_trials
from reeltext.metrics.intervals import MIN_CLUSTERS
from reeltext.review.agreement import Agreement, agreements
from reeltext.review.sample import Corrections, corrections
from reeltext.study import tables
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import domains
from reeltext.tasks.catalog import ITEM_TYPES, TASKS, AnyTask

_CLOUD_WORDS = 30
_COMMON = {"a", "an", "and", "for", "in", "is", "it", "of", "on", "the", "to", "with"}


@dataclass(frozen=True)
class Statistic:
    """One figure about the benchmark."""

    measure: str
    domain: str | None
    key: str | None
    value: float


STATISTICS = tables.Table("benchmark_statistics", Statistic, partitioned_by=())


def describe_benchmark(study: StudyFolder) -> pl.DataFrame:
    videos = current(study, tables.VIDEOS)
    questions = current(study, tables.QUESTIONS)
    dynamics = current(study, tables.DYNAMICS_REFERENCES)
    tested = videos.filter(split="test").select("video_id", "source_hash")
    subdomains = videos.select("video_id", place=pl.coalesce("subdomain", "domain"))
    asked = {name: _asked_items(study, task) for name, task in TASKS.items()}
    meant = {
        name: task.count(current(study, task.items).join(tested, "video_id", how="semi"))
        for name, task in TASKS.items()
    }
    measures: dict[str, Mapping[Any, float]] = {
        "items": {(None, name): count for name, count in asked.items()},
        "items_left_out": {(None, t): meant[t] - asked[t] for t in TASKS if meant[t] > asked[t]},
        "questions": Counter((domain, None) for domain in questions["domain"]),
        "words_per_frame": _text_density(study, videos),
        "question_words": Counter((None, str(len(text.split()))) for text in questions["question"]),
        "answer_words": Counter((None, str(len(text[0].split()))) for text in questions["answers"]),
        "dynamics": Counter(dynamics.join(subdomains, "video_id").select("domain", "place").rows()),
        "answer_word": dict(_answer_words(questions)),
        "test_videos": {(domain, None): 0 for domain in videos["domain"]}
        | Counter(
            (domain, None)
            for domain in questions.join(tested, "video_id").unique(["domain", "source_hash"])[
                "domain"
            ]
        ),
    }
    rows = [
        Statistic(measure, domain, key, value)
        for measure, values in measures.items()
        for (domain, key), value in values.items()
    ]
    for table in ITEM_TYPES.values():
        sample = vars(corrections(study, table))
        rows += [Statistic(f"sample_{name}", None, table.name, n) for name, n in sample.items()]
    for agreement in agreements(study):
        rows += [
            Statistic(f"agreement_{name}", None, agreement.table, value)
            for name, value in vars(agreement).items()
            if isinstance(value, int | float)
        ]
    return study.write(STATISTICS, rows)


def correction_rates(statistics: pl.DataFrame) -> dict[str, Corrections]:
    """How often reviewers corrected the sample, for each table that has generated items."""
    counts: dict[str, dict[str, int]] = defaultdict(dict)
    for measure, _domain, table, value in statistics.rows():
        if measure.startswith("sample_"):
            counts[table][measure.removeprefix("sample_")] = int(value)
    return {table: Corrections(**found) for table, found in counts.items() if found["sampled"]}


def reviewer_agreements(statistics: pl.DataFrame) -> list[Agreement]:
    """One for each table that two reviewers have judged independently."""
    found: dict[str, dict[str, float]] = defaultdict(dict)
    for measure, _domain, table, value in statistics.rows():
        if measure.startswith("agreement_"):
            found[table][measure.removeprefix("agreement_")] = value
    return [TypeAdapter(Agreement).validate_python({"table": t, **own}) for t, own in found.items()]


def thin_domains(statistics: pl.DataFrame) -> list[str]:
    """Domains with too few test videos for an interval."""
    few = statistics.filter(pl.col("measure") == "test_videos", pl.col("value") < MIN_CLUSTERS)
    return sorted(few["domain"])


def _asked_items(study: StudyFolder, task: AnyTask) -> int:
    """How many items a model is asked, which is the `n` of a whole row of the leaderboard."""
    trials = (trial for domain in domains(study) for trial in plan_trials(study, task, domain))
    return len({trial.item.id for trial in trials})


def _text_density(study: StudyFolder, videos: pl.DataFrame) -> dict[tuple[str, None], float]:
    word_seconds = (
        current(study, tables.TEXT_SPANS)
        .group_by("domain")
        .agg(
            shown=(
                pl.col("text").str.count_matches(r"\S+") * (pl.col("end") - pl.col("start"))
            ).sum()
        )
    )
    seconds = (
        videos.filter(pl.col("status").is_in(["ok", "partial"]) & pl.col("build"))
        .group_by("domain")
        .agg(pl.col("duration").sum())
    )
    joined = seconds.join(word_seconds, "domain", how="left").fill_null(0).sort("domain")
    return {(domain, None): shown / duration for domain, duration, shown in joined.rows()}


def _answer_words(questions: pl.DataFrame) -> Iterator[tuple[tuple[str, str], int]]:
    for (domain,), rows in questions.group_by("domain", maintain_order=True):
        words = (word for text in rows["answers"] for word in re.findall(r"\w+", text[0].lower()))
        counts = Counter(word for word in words if word not in _COMMON)
        for word, count in counts.most_common(_CLOUD_WORDS):
            yield (str(domain), word), count
