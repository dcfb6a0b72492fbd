"""The steps from videos to the items of a benchmark, one domain at a time."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from reeltext.asking.request import Ask
from reeltext.ingest import timeline
from reeltext.ingest.arrivals import videos_changed
from reeltext.ingest.videos import ingest
from reeltext.questions.video_texts import built_videos
from reeltext.steps import joining, own_items, questions, references
from reeltext.steps.item_writing import ItemWriter, is_settled
from reeltext.steps.shots import find_shots
from reeltext.steps.snapshot import Partition, Source
from reeltext.steps.sources import (
    IMPORTED_BENCHMARKS,
    IMPORTS,
    MANIFEST,
    TEXT_READERS,
    imports_of,
    reviews_of,
)
from reeltext.steps.step import Step, Work
from reeltext.study import tables
from reeltext.study.folder import StudyFolder
from reeltext.study.item_store import mark_for_rewriting
from reeltext.study.settings import Settings
from reeltext.tasks.catalog import ITEM_TYPES, TASKS

_LATER = frozenset({"judge", "join", "instructions", "training"})
_ASKING = frozenset({"tasks", *TASKS})
_READING = _LATER | _ASKING | {"download", "splits"}
_TEXT = (tables.VIDEOS, tables.FRAMES, tables.TEXT_SPANS, TEXT_READERS)
_timeline_step = partial(Step, group="timeline", partitioned_by=("domain",))
_item_step = partial(Step, group="items", partitioned_by=("domain",))


def _on_every_video(write: Callable[..., Any], work: Work) -> None:
    """Run a step that is complete only if each video got a row, and so could be read."""
    written = set(write(work.study, work.domain)["video_id"])
    videos = built_videos(work.study, work.domain)
    work.complete = all(video.video_id in written for video in videos)


def _ingest(work: Work) -> None:
    ingest(work.study, work.domain)
    _note_rewrite(work, [table for step in REWRITABLE for table in step.stores])


def _note_rewrite(work: Work, stores: Iterable[tables.Table[Any]]) -> None:
    if work.options.get("rewrite"):
        mark_for_rewriting(work.study, stores, built_videos(work.study, work.domain))


def _storing(
    writer: ItemWriter[Any], write: Callable[[StudyFolder, str, Ask], object]
) -> dict[str, Any]:
    """The fields of a step that brings the item store up to date, and writes tables from it."""

    def run(work: Work) -> None:
        _note_rewrite(work, [writer.table])
        write(work.study, work.domain, work.ask)
        work.complete &= is_settled(writer, work.study, built_videos(work.study, work.domain))

    def models(settings: Settings, _partition: Partition) -> Iterable[str | None]:
        return writer.models(settings)

    return {"run": run, "stores": (writer.table,), "models": models}


def _blind_gates_prompt(settings: Settings) -> object:
    return settings.questions.blind_gate and settings.needle.model_dump()


def _sections_for(item_type: tables.ItemType[Any]) -> set[str]:
    """The settings of the tasks that ask such items."""
    return {"tasks" if t.options else t.name for t in TASKS.values() if t.items is item_type}


def _items(
    item_type: tables.ItemType[Any], reads: Iterable[tables.Table[Any] | Source], **more: Any
) -> Step:
    """A step that writes test items: those built and those imported, as reviewers left them."""
    return _item_step(
        name=item_type.name,
        reads=(*reads, imports_of(item_type), reviews_of(item_type)),
        writes=(item_type,),
        ignores=_READING - _sections_for(item_type),
        **more,
    )


def _generated(item_type: tables.ItemType[Any]) -> Step:
    return _items(
        item_type,
        (*_TEXT, tables.QUESTIONS),
        about=f"{item_type.title}: one row an item, generated or imported, as reviewed.",
        **_storing(
            own_items.OWN_ITEM_WRITERS[item_type.name], partial(own_items.generate_items, item_type)
        ),
    )


VIDEOS = _timeline_step(
    name="videos",
    about="One row a video: probed, hashed, and given a status.",
    reads=(MANIFEST, IMPORTS),
    writes=(tables.VIDEOS,),
    ignores=_LATER | _ASKING | {"timeline", "questions", "frames"},
    run=_ingest,
    is_pending=lambda study, partition: videos_changed(study, partition["domain"]),
)
FRAMES = _timeline_step(
    name="frames",
    about="One row a sample of a video: how much changed, and whether it was read.",
    reads=(tables.VIDEOS, TEXT_READERS),
    writes=(tables.FRAMES,),
    ignores=_READING | {"questions", "frames"},
    run=partial(_on_every_video, timeline.index_frames),
)
TEXT_SPANS = _timeline_step(
    name="text_spans",
    about="One row a line of text, for as long as it stays on screen.",
    reads=(tables.VIDEOS, tables.FRAMES, TEXT_READERS),
    writes=(tables.TEXT_SPANS,),
    ignores=FRAMES.ignores,
    run=lambda work: timeline.read_text(work.study, work.domain),
)
SHOTS = _timeline_step(
    name="shots",
    about="One row a stretch between two cuts.",
    reads=_TEXT,
    writes=(tables.SHOTS,),
    ignores=_READING,
    run=lambda work: find_shots(work.study, work.domain),
)
KEY_FRAMES = _item_step(
    name="key_frames",
    about="One row a frame that has good text and differs from its neighbours.",
    reads=_TEXT,
    writes=(tables.KEY_FRAMES, tables.FRAME_FUNNEL),
    ignores=_READING,
    **_storing(questions.KEY_FRAME_WRITER, questions.select_key_frames),
)
DRAFT_QUESTIONS = _item_step(
    name="draft_questions",
    about="One row a generated question that passed the verifiers.",
    reads=(
        *_TEXT,
        tables.KEY_FRAMES,
        Source("blind_gate", lambda snapshot, _: _blind_gates_prompt(snapshot.study.settings)),
    ),
    writes=(tables.DRAFT_QUESTIONS, tables.QUESTION_FUNNEL),
    ignores=_READING,
    **_storing(questions.QUESTION_WRITER, questions.draft_questions),
)
JOINING = _item_step(
    name="joined_questions",
    about="One row a question's wording in a joined video. Empty unless `join.minutes` is set.",
    reads=(*_TEXT, tables.QUESTIONS, IMPORTED_BENCHMARKS),
    writes=(tables.JOINED_QUESTIONS, tables.JOINED_CLIPS),
    stores=(tables.JOINED_QUESTIONS,),
    ignores=_READING - {"join"},
    run=lambda work: joining.join_videos(work.study, work.domain),
)
ITEMS = (
    _items(
        tables.QUESTIONS,
        (tables.VIDEOS, tables.DRAFT_QUESTIONS),
        about="One row a question: drafts and imports, with reviewers' decisions applied.",
        run=lambda work: questions.finish_questions(work.study, work.domain),
    ),
    _items(
        tables.DYNAMICS_REFERENCES,
        _TEXT,
        about="One row a value that changes in place over a clip.",
        **_storing(references.DYNAMICS_WRITER, references.find_dynamics),
    ),
    _items(
        tables.FRAME_REFERENCES,
        (*_TEXT, tables.KEY_FRAMES),
        about="One row a frame with all its text: exact, imported or drafted.",
        **_storing(references.FRAME_REFERENCE_WRITER, references.collect_frame_references),
    ),
    *(_generated(each) for each in ITEM_TYPES.values() if each not in tables.ITEM_TABLES),
    JOINING,
)
STEPS: tuple[Step, ...] = (VIDEOS, FRAMES, TEXT_SPANS, SHOTS, KEY_FRAMES, DRAFT_QUESTIONS, *ITEMS)
REWRITABLE = tuple(step for step in STEPS if step.stores and step is not JOINING)
"""The steps whose items `--rewrite` replaces. A wording holds for as long as its question."""


def building_models(settings: Settings) -> list[str]:
    return list({name: None for step in STEPS for name in step.model_names(settings, {})})
