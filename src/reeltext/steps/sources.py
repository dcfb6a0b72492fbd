"""What steps read besides tables: the files that people change, and what is installed."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from reeltext.evaluation.trials import names_of
from reeltext.files import content_key
from reeltext.ingest.timeline import engine_of
from reeltext.review.answers import answer_logs
from reeltext.review.decisions import LogReader
from reeltext.steps.snapshot import Partition, Snapshot, Source, contents, stat_of
from reeltext.study.benchmarks import lock_files
from reeltext.study.folder import StudyFolder
from reeltext.study.sources import is_url
from reeltext.study.tables import Table
from reeltext.video.render import truth_file


def _local_files(snapshot: Snapshot, partition: Partition) -> list[Path]:
    domains = [partition["domain"]] if partition else snapshot.rows
    rows = (row for domain in domains for row in snapshot.rows.get(domain, ()))
    return [Path(row.source) for row in rows if not is_url(row.source)]


def _manifest(snapshot: Snapshot, partition: Partition) -> object:
    if not partition:
        return sorted(snapshot.rows)
    rows = [repr(row) for row in snapshot.rows.get(partition["domain"], ())]
    return content_key(rows, [stat_of(file) for file in _local_files(snapshot, partition)])


def _model_files(snapshot: Snapshot, partition: Partition) -> object:
    study = snapshot.study
    if not partition:
        files = sorted(study.models.glob("*.toml"))
        valid = [entry.name for entry in study.registry.valid(study.registry.registered())]
        return [[file.name for file in files], contents(files), valid]
    spec = study.registry.find(partition["model"]).spec
    encoder = spec.guided and spec.guided.encoder
    weights = sorted((study.root / Path(encoder).expanduser()).glob("*")) if encoder else []
    return [spec.model_dump(mode="json"), sorted(names_of(study, spec)), [*map(stat_of, weights)]]


def _text_readers(snapshot: Snapshot, partition: Partition) -> object:
    truths = contents(map(truth_file, _local_files(snapshot, partition)))
    return [engine_of(snapshot.study).fingerprint(), [truth for truth in truths if truth]]


MANIFEST = Source(
    "manifest",
    _manifest,
    ("domain",),
    "videos.csv",
    "The list of videos. Add some with `reeltext add`, or launch the job `add_videos`.",
)
"""A domain's rows and their files; for the whole study, the names of the domains."""
MODEL_FILES = Source(
    "model_files",
    _model_files,
    ("model",),
    "models",
    "One file a model. Add one with `reeltext evaluate --model NAME`, or write it.",
)
REVIEWS = Source(
    "reviews", lambda *_: None, ("domain",), "reviews", "People's decisions, by `reeltext review`."
)
IMPORTS = Source(
    "imports", lambda *_: None, ("model",), "imports", "Rows from outside, by `reeltext import`."
)
IN_THE_GRAPH = (MANIFEST, MODEL_FILES, REVIEWS, IMPORTS)
HUMAN_ANSWERS = replace(REVIEWS, state=lambda snapshot, _: contents(answer_logs(snapshot.study)))
"""What people replied on the answering page."""
LOCKED_BENCHMARKS = Source("benchmarks", lambda snapshot, _: contents(lock_files(snapshot.study)))
"""The versions of the benchmarks that the study has imported or exported."""
IMPORTED_BENCHMARKS = Source(
    "imported_benchmarks", lambda snapshot, _: contents(lock_files(snapshot.study, "imported"))
)
TEXT_READERS = Source("text_readers", _text_readers, ("domain",))
"""The OCR engine, and the exact text of rendered videos."""


def imports_of(table: Table[Any]) -> Source:
    """A table's imported files as a source; for predictions, those of the partition's model."""

    def state(snapshot: Snapshot, partition: Partition) -> object:
        name = partition.get("model", "*")
        return contents(sorted((snapshot.study.imports / table.name).glob(f"{name}.parquet")))

    return replace(IMPORTS, state=state)


def reviews_of(table: Table[Any]) -> Source:
    """The decisions on a partition's items of the table."""

    def state(snapshot: Snapshot, partition: Partition) -> object:
        study = snapshot.study
        logs = tuple(contents(sorted(study.reviews.glob("*.jsonl"))))
        if not (decided := _decisions(study.root, logs).get(table.name)):
            return []
        keys = {video.key for video in study.usable_videos(**partition).values()}
        return [decision for key, decision in decided if key in keys]

    return replace(REVIEWS, state=state)


@lru_cache(maxsize=1)
def _decisions(root: Path, _log_hashes: object) -> dict[str, list[tuple[str, str]]]:
    """By table: each decision's video, and a hash of it."""
    by_table: dict[str, list[tuple[str, str]]] = {}
    for each in LogReader(StudyFolder(root)).read_new():
        by_table.setdefault(each.table, []).append((each.video_key, content_key(repr(each))))
    return by_table
