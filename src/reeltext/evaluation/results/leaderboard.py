"""Gathers every registered model's scores into the leaderboard."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations, product, zip_longest
from typing import Any

import polars as pl

from reeltext.evaluation.baselines import FREE_ROWS
from reeltext.evaluation.human import HUMAN
from reeltext.evaluation.results.pairing import difference
from reeltext.evaluation.results.summary import (
    LEADERBOARD,
    RANKED,
    Standing,
    by_dataset,
    summarise_cells,
    summarise_models,
)
from reeltext.files import content_key, file_hash
from reeltext.metrics.paired import Difference
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import domains
from reeltext.study.tables import Row, Table
from reeltext.study.tags import ORIGINS, tagged
from reeltext.tasks.catalog import TASKS, AnyTask

_UNEQUAL = 1.15  # Models round a frame to their own patches and tiles.


def current(study: StudyFolder, table: Table[Row], **keys: str) -> pl.DataFrame:
    """A table without the partitions of domains that have left the manifest."""
    return study.frame(table, **keys).filter(pl.col("domain").is_in(domains(study)))


def current_scores(study: StudyFolder, task: AnyTask) -> pl.DataFrame:
    """The scores of registered models, and of the reference rows that go with them."""
    names = _model_names(study)
    scores = current(study, task.scores).with_columns(pl.col("role").fill_null("protocol"))
    stands_alone = pl.col("model").is_in([*FREE_ROWS, HUMAN]) & ~pl.col("role").is_in(list(RANKED))
    return scores.filter(
        pl.col("model").is_in(names) | pl.col("reference_to").is_in(names) | stands_alone
    )


def by_model(scores: pl.DataFrame) -> dict[str, pl.DataFrame]:
    parts = scores.partition_by("model", as_dict=True)
    return {str(model): parts[model,] for (model,) in sorted(parts)}


def tables_key(study: StudyFolder, sources: Iterable[Table[Any]]) -> str:
    """Changes with the tables' bytes, and with the domains and models whose rows count.

    A rerun writes each table again, so the times of files would say nothing.
    """
    patterns = (str(study.table_file(table).relative_to(study.root)) for table in sources)
    hashes = [file_hash(file) for pattern in patterns for file in sorted(study.root.glob(pattern))]
    return content_key(hashes, domains(study), _model_names(study))


def rank(study: StudyFolder) -> pl.DataFrame:
    return study.write(LEADERBOARD, standings(study))


def standings(study: StudyFolder, tags: Sequence[str] = ()) -> list[Standing]:
    """The leaderboard's rows; with `tags`, as if the study had only the items with those."""
    found: list[Standing] = []
    for task in TASKS.values():
        for dataset, rows in by_dataset(current_scores(study, task).filter(tagged(tags))):
            if not rows.is_empty():
                whole = mark_gaps(task, summarise_models(task, rows), by_model(rows))
                found += _with_tags(task, whole, by_tag(task, dataset, rows), rows)
    return flag_unequal(found)


def by_tag(task: AnyTask, dataset: str | None, scores: pl.DataFrame) -> list[Standing]:
    """A row for each model, metric and tag. An item counts under each of its tags."""
    rows = scores.explode("tags").rename({"tags": "tag"}).drop_nulls("tag")
    cells = summarise_cells(task.metrics, rows, ["model", "tag"], task.parsed)
    return [Standing(task=task.name, dataset=dataset, domain=None, **cell) for cell in cells]


def describe_pool(counts: Mapping[str, int]) -> str:
    """Such as `pools 120 generated and 45 imported`, from the items of each origin."""
    *others, last = (f"{counts[tag]} {tag.partition(':')[2]}" for tag in ORIGINS if tag in counts)
    return f"pools {', '.join(others)} and {last}"


def _with_tags(
    task: AnyTask, whole: list[Standing], tags: list[Standing], scores: pl.DataFrame
) -> Iterator[Standing]:
    """Where origins are pooled, an overall row says so, and each origin is ranked by itself."""
    origins = [tag for tag in ORIGINS if any(row.tag == tag for row in tags)]
    pools: dict[tuple[str, str], dict[str, int]] = defaultdict(dict)
    for tag in origins if len(origins) > 1 else ():
        tags = mark_gaps(task, tags, by_model(scores.filter(tagged([tag]))), tag)
        for row in (row for row in tags if row.tag == tag):
            pools[row.model, row.metric][tag] = row.n
    for row in whole:
        pool = pools[row.model, row.metric] if row.overall else {}
        yield replace(row, notes=(*row.notes, describe_pool(pool))) if len(pool) > 1 else row
    yield from tags


def _model_names(study: StudyFolder) -> list[str]:
    return [entry.name for entry in study.registry.valid(study.registry.registered())]


def mark_gaps(
    task: AnyTask,
    standings: Sequence[Standing],
    scores: Mapping[str, pl.DataFrame],
    tag: str | None = None,
) -> list[Standing]:
    """Compare each overall row, or a tag's, with those below it of the same role."""
    marked, compared = {}, [row for row in standings if (row.tag == tag if tag else row.overall)]
    for metric, role in product(task.metrics, RANKED):
        rivals = [r for r in compared if (r.metric, r.role) == (metric.name, role)]
        rivals.sort(key=lambda row: metric.sign * -row.value)
        gaps: dict[str, dict[str, Difference]] = {row.model: {} for row in rivals}
        for upper, lower in combinations(gaps, 2):
            if gap := difference(metric, scores[upper], scores[lower]):
                gaps[upper][lower] = gap
        for row, below in zip_longest(rivals, rivals[1:]):
            own = gaps[row.model]
            # On the items that two models share, the lower of them can be the better.
            beats = (name for name, gap in own.items() if gap.real and metric.sign * gap.value > 0)
            marked[row] = replace(row, beats=tuple(beats))
            if below and (gap := own.get(below.model)):
                marked[row] = replace(
                    marked[row],
                    next_model=below.model,
                    gap=gap.value,
                    gap_ci_low=gap.ci_low,
                    gap_ci_high=gap.ci_high,
                    gap_real=below.model in marked[row].beats,
                )
    return [marked.get(row, row) for row in standings]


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
            if row.role in RANKED and own is not None and own * _UNEQUAL < most:
                notes.append(f"{note} than others" if own else "no frames")
        if row.n < max(other.n for other in cells[row.cell]):
            notes.append("fewer items than others")
        flagged.append(replace(row, notes=tuple(notes)))
    return flagged
