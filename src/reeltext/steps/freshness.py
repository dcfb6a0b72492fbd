"""What each step's tables are made from, and so whether a run would change them."""

import inspect
from functools import lru_cache
from pathlib import Path
from typing import Any

from reeltext.asking import crops
from reeltext.evaluation.controls import control_names
from reeltext.evaluation.trials import names_of
from reeltext.files import hashes
from reeltext.ingest.arrivals import videos_changed
from reeltext.models.spec import ModelSpec
from reeltext.questions import frame_reader
from reeltext.questions.annotators import second_look
from reeltext.questions.inputs import wants_scenes
from reeltext.questions.video_texts import built_videos
from reeltext.review.decisions import LogReader
from reeltext.steps.fingerprint import Fingerprint
from reeltext.study.folder import StudyFolder
from reeltext.study.tables import (
    DRAFT_QUESTIONS,
    DYNAMICS_REFERENCES,
    FRAME_FUNNEL,
    FRAME_REFERENCES,
    FRAMES,
    KEY_FRAMES,
    QUESTION_FUNNEL,
    QUESTIONS,
    SHOTS,
    TEXT_SPANS,
    VIDEOS,
    Table,
)
from reeltext.tasks.catalog import AnyTask
from reeltext.text import timeline
from reeltext.text.engines.catalog import EngineChoice
from reeltext.video.render import truth_file

BUILDING_VERSION = 1
"""Raise it when the same timelines would give other key frames, questions or references."""
ASKING_VERSION = 2
"""Raise it when the same items would give other requests, or the same replies other scores."""
_NOT_FOR_ITEMS = {"download", "splits", "spending_cap_usd", "instructions", "training"}
_NOT_FOR_ITEMS |= {"automation", "services", "checks"}


def needs_building(study: StudyFolder, domain: str) -> bool:
    """Whether a build of the domain could change a table. It downloads, decodes and asks nothing.

    A failed download, cut, reading or request is worth trying again. An unreadable file is not,
    until its bytes change.
    """
    study = StudyFolder(study.root)  # The settings may have changed since it was opened.
    steps = (
        _timelines_stamp,
        shots_stamp,
        key_frames_stamp,
        drafts_stamp,
        questions_stamp,
        dynamics_stamp,
        frame_references_stamp,
    )
    return not all(stamp(study, domain).holds() for stamp in steps) or videos_changed(study, domain)


def needs_asking(study: StudyFolder, task: AnyTask, domain: str, model: str) -> bool:
    """Whether an evaluation on all the items, as they stand, could change a table."""
    study = StudyFolder(study.root)
    steps = (predictions_stamp, scores_stamp)
    return not all(stamp(study, task, domain, model).holds() for stamp in steps)


def is_stale(study: StudyFolder, task: AnyTask, domain: str, model: str) -> bool:
    """Whether what the scores came from has changed. A judge's failure alone does not count."""
    return not scores_stamp(study, task, domain, model).holds(if_incomplete=True)


def stamp_timelines(study: StudyFolder, domain: str) -> None:
    """Vouch for `frames` and `text_spans`, if they are later than all that they come from."""
    stamp, videos = _timelines_stamp(study, domain), built_videos(study, domain)
    frames, spans = _files(study, domain, FRAMES, TEXT_SPANS)
    sources = [study.settings_file, *_files(study, domain, VIDEOS), *_truth_files(study, domain)]
    changed = max(file.stat().st_ctime_ns for file in sources if file.exists())
    if spans.exists() and frames.exists():
        in_order = changed <= frames.stat().st_mtime_ns <= spans.stat().st_mtime_ns
        # A video whose reading failed has no samples.
        read = set(study.frame(FRAMES, domain=domain)["video_id"].unique())
        if in_order and all(video.video_id in read for video in videos):
            stamp.put()


def shots_stamp(study: StudyFolder, domain: str) -> Fingerprint:
    return _build_stamp(study, domain, (FRAMES,), (SHOTS,), [])


def key_frames_stamp(study: StudyFolder, domain: str) -> Fingerprint:
    written, models = (KEY_FRAMES, FRAME_FUNNEL), [study.settings.questions.filter]
    return _build_stamp(study, domain, (FRAMES, TEXT_SPANS), written, models)


def drafts_stamp(study: StudyFolder, domain: str) -> Fingerprint:
    read, written = (FRAMES, TEXT_SPANS, KEY_FRAMES), (DRAFT_QUESTIONS, QUESTION_FUNNEL)
    wanted = study.settings.questions
    describer = wanted.describer if wants_scenes(study.settings) else None
    models, more = [wanted.designer, wanted.blind_gate, describer], [frame_reader.VERSION]
    return _build_stamp(study, domain, read, written, models, more)


def questions_stamp(study: StudyFolder, domain: str) -> Fingerprint:
    outside = _from_outside(study, domain, QUESTIONS)
    return _build_stamp(study, domain, (DRAFT_QUESTIONS,), (QUESTIONS,), [], outside)


def dynamics_stamp(study: StudyFolder, domain: str) -> Fingerprint:
    outside = _from_outside(study, domain, DYNAMICS_REFERENCES)
    more = [outside, second_look.VERSION, frame_reader.VERSION, _engine(study)]
    return _build_stamp(study, domain, (FRAMES, TEXT_SPANS), (DYNAMICS_REFERENCES,), [], more)


def frame_references_stamp(study: StudyFolder, domain: str) -> Fingerprint:
    outside = _from_outside(study, domain, FRAME_REFERENCES)
    models = [study.settings.frame_ocr.drafter]
    read = (TEXT_SPANS, KEY_FRAMES)
    return _build_stamp(study, domain, read, (FRAME_REFERENCES,), models, outside)


def predictions_stamp(study: StudyFolder, task: AnyTask, domain: str, model: str) -> Fingerprint:
    imported = study.imports / task.predictions.name / f"{model}.parquet"
    inputs = [_plan_inputs(study, task, domain, model), hashes([imported])]
    written = _with_references(study, task.predictions, domain, model)
    return Fingerprint(study, (task.predictions.name, domain, model), inputs, written, [model])


def scores_stamp(study: StudyFolder, task: AnyTask, domain: str, model: str) -> Fingerprint:
    judge = study.settings.judge
    predictions = hashes(_with_references(study, task.predictions, domain, model))
    inputs = [_plan_inputs(study, task, domain, model), predictions, judge]
    written = _with_references(study, task.scores, domain, model)
    judges = [judge] if any(metric.judged for metric in task.metrics) else []
    return Fingerprint(study, (task.scores.name, domain, model), inputs, written, judges)


def _timelines_stamp(study: StudyFolder, domain: str) -> Fingerprint:
    inputs = [
        timeline.VERSION,
        _engine(study),
        study.settings.timeline.model_dump(),
        hashes([*_files(study, domain, VIDEOS), *_truth_files(study, domain)]),
    ]
    return Fingerprint(
        study, ("timelines", domain), inputs, _files(study, domain, FRAMES, TEXT_SPANS)
    )


def _build_stamp(
    study: StudyFolder,
    domain: str,
    read: tuple[Table[Any], ...],
    written: tuple[Table[Any], ...],
    models: list[str | None],
    more: object = None,
) -> Fingerprint:
    unused = {"judge", "grounding", *([] if study.settings.questions.blind_gate else ["needle"])}
    inputs = [
        BUILDING_VERSION,
        [list(table.schema) for table in written],
        study.settings.model_dump(exclude=_NOT_FOR_ITEMS | unused),
        hashes([*_files(study, domain, VIDEOS, *read), *_truth_files(study, domain)]),
        more,
    ]
    return Fingerprint(
        study, (written[0].name, domain), inputs, _files(study, domain, *written), models
    )


def _plan_inputs(study: StudyFolder, task: AnyTask, domain: str, model: str) -> list[object]:
    """All that decides a model's trials."""
    spec = study.registry.find(model).spec
    return [
        ASKING_VERSION,
        list(task.predictions.schema),
        list(task.scores.schema),
        study.settings.model_dump(exclude=_NOT_FOR_ITEMS | {"judge", "questions"}),
        spec.model_dump(mode="json"),
        sorted(names_of(study, spec)),
        hashes([*_files(study, domain, VIDEOS, task.items), Path(inspect.getfile(type(task)))]),
        _guidance_inputs(study, domain, spec),
        hashes(_files(study, domain, TEXT_SPANS, SHOTS) if study.settings.join.minutes else []),
    ]


def _guidance_inputs(study: StudyFolder, domain: str, spec: ModelSpec) -> list[object]:
    if not spec.guided:
        return []
    encoder = spec.guided.encoder
    files = sorted((study.root / Path(encoder).expanduser()).glob("*")) if encoder else []
    return [
        [crops.VERSION, timeline.VERSION, _engine(study)],
        hashes(_files(study, domain, TEXT_SPANS)),
        [(file.name, file.stat().st_size, file.stat().st_ctime_ns) for file in files],
    ]


def _from_outside(study: StudyFolder, domain: str, table: Table[Any]) -> list[object]:
    """The table's imports, and the decisions on this domain's items of it."""
    logs = tuple(hashes(sorted(study.reviews.glob("*.jsonl"))))
    keys = {video.key for video in study.usable_videos(domain=domain).values()}
    return [
        hashes(sorted((study.imports / table.name).glob("*.parquet"))),
        [
            whole
            for name, key, whole in _decisions(study.root, logs)
            if name == table.name and key in keys
        ],
    ]


@lru_cache(maxsize=1)
def _decisions(root: Path, _log_hashes: object) -> list[tuple[str, str, str]]:
    return [
        (one.table, one.video_key, repr(one)) for one in LogReader(StudyFolder(root)).read_new()
    ]


def _engine(study: StudyFolder) -> str:
    chosen = study.settings.timeline
    return EngineChoice(chosen.engine, chosen.languages).fingerprint()


def _truth_files(study: StudyFolder, domain: str) -> list[Path]:
    return [truth_file(study.file_of(video).path) for video in built_videos(study, domain)]


def _files(study: StudyFolder, domain: str, *tables: Table[Any]) -> list[Path]:
    return [study.table_file(table, domain=domain) for table in tables]


def _with_references(study: StudyFolder, table: Table[Any], domain: str, model: str) -> list[Path]:
    names = (model, *control_names(model))
    return [study.table_file(table, domain=domain, model=name) for name in names]
