"""The report's account of the benchmark itself."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from reeltext.evaluation.results.figures import counted
from reeltext.evaluation.results.leaderboard import current
from reeltext.evaluation.results.quality import Quality
from reeltext.study import tables
from reeltext.study.folder import StudyFolder
from reeltext.study.terms import Term, prefix_label, tag_label
from reeltext.tasks.catalog import TASKS
from reeltext.web.report.charts import Bar, Bars, Track
from reeltext.web.report.scores import tag_terms

_MAX_WORDS = 30
"""Texts of this many words or more share the last column of a histogram."""


@dataclass(frozen=True)
class FunnelStep:
    """What one step kept, and what it dropped for each reason."""

    unit: str
    name: str
    kept: int
    dropped: dict[str, int]


def bar_charts(statistics: pl.DataFrame) -> list[Bars]:
    """Four of the six panels of TextVidBench's Figure 4. The others follow."""
    questions = _values(statistics, "questions", "domain")
    shares = {domain: 100 * count / sum(questions.values()) for domain, count in questions.items()}
    return [
        _bars("Test items by task", "items", _values(statistics, "items", "key")),
        _bars("Questions by domain", "% of questions", shares),
        _bars("Text density", "words a frame", _values(statistics, "words_per_frame", "domain")),
        _bars("Dynamics by sub-domain", "references", _values(statistics, "dynamics", "key")),
    ]


def left_out(statistics: pl.DataFrame) -> list[str]:
    """For each task that does not ask all its test items: how many it leaves out, and why."""
    return [
        f"{TASKS[name].title} leaves out {counted(int(count), 'item')}. {TASKS[name].left_out}"
        for name, count in _values(statistics, "items_left_out", "key").items()
    ]


def kind_charts(quality: Quality) -> list[tuple[Bars, list[Term]]]:
    """The questions by kind and by their text's role, each with its terms."""
    charts = []
    for prefix, counts in (("kind", quality.by_kind), ("role", quality.by_role)):
        tags = {f"{prefix}:{name}": count for name, count in counts.items()}
        labelled = {tag_label(tag): count for tag, count in tags.items()}
        chart = _bars(f"{prefix_label(prefix).capitalize()}s", "questions", labelled)
        charts.append((chart, tag_terms(prefix, tags)))
    return charts


def length_histograms(statistics: pl.DataFrame) -> dict[str, dict[str, int]]:
    """For questions and for answers: how many have each number of words. Empty with none."""
    counts: dict[str, Counter[int]] = defaultdict(Counter)
    for kind in ("question", "answer"):
        for words, count in _values(statistics, f"{kind}_words", "key").items():
            counts[f"{kind}s"][min(int(words), _MAX_WORDS)] += int(count)
    lengths = [length for own in counts.values() for length in own]
    return {
        kind: {
            f"{n}{'+' * (n == _MAX_WORDS)}": own[n] for n in range(min(lengths), max(lengths) + 1)
        }
        for kind, own in counts.items()
    }


def word_clouds(statistics: pl.DataFrame) -> dict[str, list[tuple[str, float]]]:
    """By domain: the commonest words of the answers, each with a weight from 0 to 1."""
    words = statistics.filter(measure="answer_word").with_columns(
        weight=(pl.col("value") - 1) / pl.col("value").max().over("domain")
    )
    return {
        str(domain): rows.sort("key").select("key", "weight").rows()
        for (domain,), rows in words.group_by("domain", maintain_order=True)
    }


def funnels(study: StudyFolder) -> dict[str | None, list[FunnelStep]]:
    """What each step kept and dropped: in all, under the key None, and for each video."""
    counts = pl.concat([current(study, t) for t in (tables.FRAME_FUNNEL, tables.QUESTION_FUNNEL)])
    by_video = counts.group_by("video_id", maintain_order=True)
    return {None: _steps(counts)} | {str(video): _steps(rows) for (video,), rows in by_video}


def _steps(counts: pl.DataFrame) -> list[FunnelStep]:
    steps: dict[tuple[str, str], dict[str | None, int]] = {}
    for unit, step, reason, count in counts.select("unit", "step", "reason", "count").rows():
        fates = steps.setdefault((unit, step), {})
        fates[reason] = fates.get(reason, 0) + count
    return [
        FunnelStep(unit, step, fates.get(None, 0), {why: n for why, n in fates.items() if why})
        for (unit, step), fates in steps.items()
    ]


def _values(statistics: pl.DataFrame, measure: str, by: str) -> dict[str, float]:
    rows = statistics.filter(measure=measure).group_by(by, maintain_order=True)
    return dict(rows.agg(pl.col("value").sum()).rows())


def _bars(title: str, unit: str, values: Mapping[str, float]) -> Bars:
    longest = max(values.values(), default=0) or 1
    bars = [
        Bar(name, f"{value:,.1f}".removesuffix(".0"), Track(value / longest))
        for name, value in values.items()
    ]
    return Bars(title, unit, bars)
