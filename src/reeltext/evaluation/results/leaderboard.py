"""Gathers every registered model's scores into the leaderboard."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from reeltext.evaluation.baselines import FREE_ROWS
from reeltext.evaluation.human import HUMAN
from reeltext.evaluation.results.citations import Citations
from reeltext.evaluation.results.gaps import mark_gaps
from reeltext.evaluation.results.mixes import unrank_mixes
from reeltext.evaluation.results.summary import (
    LEADERBOARD,
    RANKED,
    Standing,
    by_dataset,
    summarise_cells,
    summarise_models,
)
from reeltext.files import content_key, file_hash
from reeltext.study.folder import StudyFolder
from reeltext.study.imports import BENCHMARK_TAG
from reeltext.study.manifest import domains
from reeltext.study.tables import Row, Table
from reeltext.study.tags import ORIGINS, tagged
from reeltext.tasks.baseline import GUESSER
from reeltext.tasks.catalog import TASKS, AnyTask

_MIN_UNEQUAL_RATIO = 1.15  # Models round a frame to their own patches and tiles.


def current(study: StudyFolder, table: Table[Row], **keys: str) -> pl.DataFrame:
    """A table without the partitions of domains that have left the manifest."""
    return study.frame(table, **keys).filter(pl.col("domain").is_in(domains(study)))


def current_scores(study: StudyFolder, task: AnyTask) -> pl.DataFrame:
    """The scores of registered models, and of the baselines and controls that go with them."""
    names = _model_names(study)
    scores = current(study, task.scores).with_columns(pl.col("role").fill_null("protocol"))
    stands_alone = pl.col("model").is_in([*FREE_ROWS, HUMAN]) & ~pl.col("role").is_in(list(RANKED))
    is_current = pl.col("model").is_in(names) | pl.col("reference_to").is_in(names) | stands_alone
    return with_guessing(task, unrank_mixes(scores.filter(is_current)))


def with_guessing(task: AnyTask, scores: pl.DataFrame) -> pl.DataFrame:
    """Raise each domain's chance levels to what guessing a word on screen really earns there."""
    if not any(baseline.measures_chance for baseline in task.baselines):
        return scores
    is_guess = (pl.col("model") == GUESSER) & (pl.col("role") == "baseline")
    places = ["domain", *({"dataset"} & set(scores.columns))]
    return scores.with_columns(
        pl.col(metric.chance)
        + (pl.col(metric.name) - pl.col(metric.chance))
        .filter(is_guess)
        .mean()
        .over(places)
        .fill_null(0)
        .clip(0)
        for metric in task.metrics
    )


def tables_key(study: StudyFolder, sources: Iterable[Table[Any]]) -> str:
    """A hash of the tables' bytes, and of the domains and models whose rows count.

    A rerun writes each table again, so the times of files would say nothing.
    """
    patterns = (str(study.table_file(table).relative_to(study.root)) for table in sources)
    hashes = [file_hash(file) for pattern in patterns for file in sorted(study.root.glob(pattern))]
    return content_key(hashes, domains(study), _model_names(study))


def rank(study: StudyFolder) -> pl.DataFrame:
    return study.write(LEADERBOARD, standings(study))


def standings(study: StudyFolder, tags: Sequence[str] = ()) -> list[Standing]:
    """The leaderboard's rows; with `tags`, as if the study had only the items with those."""
    found = standings_of(
        {name: current_scores(study, task).filter(tagged(tags)) for name, task in TASKS.items()}
    )
    return list(_cited(study, found, tags)) if found else []


def _cited(study: StudyFolder, rows: Sequence[Standing], tags: Sequence[str]) -> Iterator[Standing]:
    """Each row with its benchmark. A model that is asked in a way of its own gets a note."""
    citations = Citations(study)
    entries = study.registry.valid(study.registry.registered())
    overrides = {entry.name: citations.overrides(entry.spec) for entry in entries}
    for row in rows:
        own = [row.tag] if row.tag and row.tag.startswith(BENCHMARK_TAG) else []
        citation = citations.of(TASKS[row.task], row.dataset, own or tags)
        changes = overrides.get(row.model) if citation.is_locked else None
        notes = [f"departs from the protocol: {', '.join(changes)}"] if changes else []
        yield replace(
            row,
            benchmark=citation.benchmark,
            departures=citation.departures,
            notes=(*row.notes, *notes),
        )


def standings_of(scores: Mapping[str, pl.DataFrame]) -> list[Standing]:
    """The leaderboard's rows, from each task's table of scores."""
    parts = {
        (name, dataset): rows
        for name, table in scores.items()
        for dataset, rows in by_dataset(table)
        if not rows.is_empty()
    }
    found: list[Standing] = []
    for (name, dataset), rows in parts.items():
        task = TASKS[name]
        found += _with_tags(summarise_models(task, rows), by_tag(task, dataset, rows))
    return flag_unequal(mark_gaps(found, parts))


def by_tag(task: AnyTask, dataset: str | None, scores: pl.DataFrame) -> list[Standing]:
    """A row for each model, metric and tag. An item counts under each of its tags."""
    rows = scores.explode("tags").rename({"tags": "tag"}).drop_nulls("tag")
    # A benchmark that has all the items would only repeat the overall rows.
    has_all = pl.col("tag").str.starts_with(BENCHMARK_TAG) & (pl.len().over("tag") == scores.height)
    rows = rows.filter(~has_all)
    cells = summarise_cells(task.metrics, rows, ["model", "tag"], task.parsed)
    return [Standing(task=task.name, dataset=dataset, domain=None, **cell) for cell in cells]


def describe_pool(counts: Mapping[str, int]) -> str:
    """A note such as `pools 120 generated and 45 imported`, from the count of each origin."""
    *others, last = (f"{counts[tag]} {tag.partition(':')[2]}" for tag in ORIGINS if tag in counts)
    return f"pools {', '.join(others)} and {last}"


def _with_tags(whole: list[Standing], tags: list[Standing]) -> Iterator[Standing]:
    """The rows of both lists, with a note on each overall row that pools several origins."""
    origins = [tag for tag in ORIGINS if any(row.tag == tag for row in tags)]
    pools: dict[tuple[str, str], dict[str, int]] = defaultdict(dict)
    for tag in origins if len(origins) > 1 else ():
        for row in (row for row in tags if row.tag == tag):
            pools[row.model, row.metric][tag] = row.n
    for row in whole:
        pool = pools[row.model, row.metric] if row.overall else {}
        yield replace(row, notes=(*row.notes, describe_pool(pool))) if len(pool) > 1 else row
    yield from tags


def _model_names(study: StudyFolder) -> list[str]:
    return [entry.name for entry in study.registry.valid(study.registry.registered())]


def flag_unequal(standings: Sequence[Standing]) -> list[Standing]:
    """Note where a row had less to go on than another of its role, or fewer items than any."""
    cells: dict[tuple[object, ...], list[Standing]] = defaultdict(list)
    for row in standings:
        cells[row.cell].append(row)
    flagged = []
    for row in standings:
        notes, rivals = (
            list(row.notes),
            [other for other in cells[row.cell] if other.role == row.role],
        )
        for measure, note in (("frames", "fewer frames"), ("pixels", "smaller frames")):
            own = getattr(row, measure)
            most = max(getattr(rival, measure) or 0 for rival in rivals)
            if row.role in RANKED and own is not None and own * _MIN_UNEQUAL_RATIO < most:
                notes.append(f"{note} than others" if own else "no frames")
        if row.n < max(other.n for other in cells[row.cell]):
            notes.append("fewer items than others")
        flagged.append(replace(row, notes=tuple(notes)))
    return flagged
