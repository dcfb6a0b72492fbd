"""A few videos' part of the slow work, for one worker to do.

A shard writes no table. It fills the caches, in which the assets then find their work done, so a
shard that is lost or done twice changes no result.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from reeltext.asking.runner import Runner
from reeltext.evaluation.controls import controls_of
from reeltext.evaluation.subset import Subset
from reeltext.evaluation.trials import plan_trials, with_reworded
from reeltext.ingest.timeline import timeline_of
from reeltext.models.spec import ElsewhereSpec
from reeltext.questions.inputs import context_of, picture_encoder
from reeltext.questions.key_frames import choose_key_frames
from reeltext.questions.video_texts import built_videos, screen_of
from reeltext.questions.writing import write_questions
from reeltext.steps.building import building_models
from reeltext.steps.freshness import needs_asking
from reeltext.steps.references import dynamics_of, frame_references, imported_frames
from reeltext.study.folder import StudyFolder
from reeltext.study.records import Video
from reeltext.tasks.catalog import TASKS, AnyTask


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


def building_shards(study: StudyFolder, domain: str, most: int) -> list[Shard]:
    return [Shard(domain, ids) for ids in deal(built_videos(study, domain), most)]


def asking_shards(
    study: StudyFolder,
    domain: str,
    model: str,
    tasks: Sequence[AnyTask],
    most: int,
    subset: Subset | None = None,
) -> list[Shard]:
    """None for a hosted model, whose one rate limit gains nothing from more workers."""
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
        for video in built_videos(study, shard.domain):
            if video.video_id in shard.video_ids:
                _build(study, runner, video)
        return
    subset = Subset(shard.sample, shard.domains, shard.tags)
    for task in (TASKS[name] for name in shard.tasks):
        planned = subset.select(study, task, plan_trials(study, task, shard.domain, shard.model))
        trials = [trial for trial in planned if trial.video.video_id in shard.video_ids]
        references = controls_of(study, task, shard.domain, shard.model, trials)
        for asked in (with_reworded(trials), *(reference.trials for reference in references)):
            requests = [trial.request for trial in asked]
            runner.ask(shard.model, requests, f"{shard.domain}, {task.name}")


def _build(study: StudyFolder, runner: Runner, video: Video) -> None:
    timeline, settings = timeline_of(study, video), study.settings
    if timeline and (settings.builder > 1 or building_models(settings)):
        screen = screen_of(study, video, timeline.samples, timeline.spans)
        times, _funnel = choose_key_frames(screen, settings, runner.ask)
        write_questions(context_of(study, screen, times, runner.ask, picture_encoder(study)))
        dynamics_of(study, screen)
        frame_references(study, screen, times, imported_frames(study), runner.ask)
