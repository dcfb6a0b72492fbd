"""A few videos' part of the slow work, for one worker to do.

A shard writes no table. It fills the caches and the item store, where the assets then find their
work done, so a shard that is lost or done twice changes no result.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from reeltext.asking.runner import Runner
from reeltext.evaluation.controls import controls_of
from reeltext.evaluation.subset import Subset
from reeltext.evaluation.trials import keep_chosen_frames, plan_trials, with_reworded
from reeltext.ingest.timeline import spans_of, stretches_of, timeline_file, timelines_of
from reeltext.models.spec import ElsewhereSpec
from reeltext.questions.video_text import VideoText
from reeltext.questions.video_texts import built_videos, video_text
from reeltext.steps.freshness import needs_asking
from reeltext.steps.item_writing import Batch, ItemWriter, update_store
from reeltext.steps.questions import KEY_FRAME_WRITER, QUESTION_WRITER
from reeltext.steps.references import DYNAMICS_WRITER, FRAME_REFERENCE_WRITER
from reeltext.study.folder import StudyFolder
from reeltext.study.records import Video
from reeltext.tasks.catalog import TASKS, AnyTask

_MIN_STRETCHES_PER_WORKER = 2
"""With fewer, a worker takes longer to start than it saves."""


@dataclass(frozen=True)
class Shard:
    """Some of a domain's videos, and what to do with them."""

    domain: str
    video_ids: list[str]
    model: str | None = None
    """The model to ask. With none, the videos are read, and the building models are asked."""
    tasks: list[str] = field(default_factory=list)
    sample: int | None = None
    domains: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    helper: int = 0
    """From 1 for a shard that only reads those stretches of its video that no other has taken."""


def building_shards(study: StudyFolder, domain: str, most: int) -> list[Shard]:
    """The videos dealt out; and where that leaves workers free, helpers for the longest."""
    videos = built_videos(study, domain)
    shards = [Shard(domain, ids) for ids in deal(videos, most)]
    unread = (video for video in videos if not timeline_file(study, video).exists())
    helpers = sorted(
        (helper / video.duration, video.video_id, helper)
        for video in unread
        for helper in range(1, len(stretches_of(study, video)) // _MIN_STRETCHES_PER_WORKER)
    )
    return shards + [Shard(domain, [x], helper=n) for _, x, n in helpers[: most - len(shards)]]


def asking_shards(
    study: StudyFolder,
    domain: str,
    model: str,
    tasks: Sequence[AnyTask],
    most: int,
    subset: Subset | None = None,
) -> list[Shard]:
    """Divide what a model has yet to be asked into at most `most` shards.

    None for a hosted model, whose one rate limit gains nothing from more workers.
    """
    entry = study.registry.find(model)
    if entry.keeps_answers or isinstance(entry.spec, ElsewhereSpec):
        return []
    due = [task for task in tasks if needs_asking(study, task, domain, model)]
    part = subset or Subset()
    trials = (
        t for task in due for t in part.select(study, task, plan_trials(study, task, domain, model))
    )
    videos = {trial.video.video_id: trial.video for trial in trials}
    names = [task.name for task in due]
    chosen = part.sample, list(part.domains), list(part.tags)
    return [Shard(domain, ids, model, names, *chosen) for ids in deal(list(videos.values()), most)]


def deal(videos: Sequence[Video], most: int) -> list[list[str]]:
    """The ids in at most so many lists, of about equal running time."""
    longest_first = sorted(videos, key=lambda video: (-video.duration, video.video_id))
    ids = [video.video_id for video in longest_first]
    return [ids[first::most] for first in range(min(most, len(ids)))]


def do_shard(study: StudyFolder, runner: Runner, shard: Shard) -> None:
    if shard.model is None:
        _read_and_write(study, runner, shard)
        return
    subset = Subset(shard.sample, shard.domains, shard.tags)
    for task in (TASKS[name] for name in shard.tasks):
        planned = subset.select(study, task, plan_trials(study, task, shard.domain, shard.model))
        trials = [trial for trial in planned if trial.video.video_id in shard.video_ids]
        references = controls_of(study, task, shard.domain, shard.model, trials)
        for asked in (with_reworded(trials), *(reference.trials for reference in references)):
            keep_chosen_frames(study, shard.domain, asked)
            requests = [trial.request for trial in asked]
            runner.ask(shard.model, requests, f"{shard.domain}, {task.name}")


def _read_and_write(study: StudyFolder, runner: Runner, shard: Shard) -> None:
    """Read the shard's videos, and store their items by the build's own writers."""
    own = [v for v in built_videos(study, shard.domain) if v.video_id in shard.video_ids]
    read = dict(timelines_of(study, own))
    if shard.helper:
        return
    unread = (v.video_id for v, timeline in read.items() if any(s.unread for s in timeline.samples))

    def text_of(video: Video) -> VideoText:
        return video_text(study, video, read[video].samples, spans_of(video, read[video]))

    batch = Batch(study, shard.domain, list(read), text_of, frozenset(unread), runner.ask)
    writers: list[ItemWriter[Any]] = [
        KEY_FRAME_WRITER,
        QUESTION_WRITER,
        DYNAMICS_WRITER,
        FRAME_REFERENCE_WRITER,
    ]
    for writer in writers:
        # An offline model's requests belong to the step that lists them.
        models = study.registry.valid([name for name in writer.models(study.settings) if name])
        if any(model.offline for model in models):
            return
        update_store(writer, batch)
