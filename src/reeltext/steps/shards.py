"""A few videos' part of the slow work, for one worker to do.

A shard writes no table. It fills the caches, in which the assets then find their work done, so a
shard that is lost or done twice changes no result.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from reeltext.asking.runner import Runner
from reeltext.evaluation.controls import controls_of
from reeltext.evaluation.subset import sample_order
from reeltext.evaluation.trials import Trial, plan_trials
from reeltext.ingest.timeline import timeline_of
from reeltext.models.spec import ElsewhereSpec
from reeltext.questions.inputs import context_of, picture_encoder, wants_scenes
from reeltext.questions.key_frames import choose_key_frames
from reeltext.questions.video_text import VideoText
from reeltext.questions.video_texts import built_videos, reader_name
from reeltext.questions.writing import write_questions
from reeltext.steps.freshness import needs_asking
from reeltext.steps.references import dynamics_of, frame_references, imported_frames
from reeltext.study.folder import StudyFolder
from reeltext.study.records import Video
from reeltext.study.settings import Settings
from reeltext.tasks.catalog import TASKS, AnyTask


@dataclass(frozen=True)
class Shard:
    domain: str
    video_ids: list[str]
    model: str | None = None
    """The model to ask. With none, the videos are read, and the building models are asked."""
    tasks: list[str] = field(default_factory=list)
    sample: int | None = None


def building_models(settings: Settings) -> list[str]:
    chosen = settings.questions
    named = (chosen.filter, chosen.designer, chosen.blind_gate, settings.frame_ocr.drafter)
    return [name for name in (*named, wants_scenes(settings) and chosen.describer) if name]


def building_shards(study: StudyFolder, domain: str, most: int) -> list[Shard]:
    return [Shard(domain, ids) for ids in deal(built_videos(study, domain), most)]


def asking_shards(
    study: StudyFolder,
    domain: str,
    model: str,
    tasks: Sequence[AnyTask],
    most: int,
    sample: int | None = None,
) -> list[Shard]:
    """None for a hosted model, whose one rate limit gains nothing from more workers."""
    entry = study.registry.find(model)
    if entry.hosted or isinstance(entry.spec, ElsewhereSpec):
        return []
    due = [task for task in tasks if needs_asking(study, task, domain, model)]
    trials = (trial for task in due for trial in _trials(study, task, domain, model, sample))
    videos = {trial.video.video_id: trial.video for trial in trials}
    names = [task.name for task in due]
    return [Shard(domain, ids, model, names, sample) for ids in deal(list(videos.values()), most)]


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
    for task in (TASKS[name] for name in shard.tasks):
        planned = _trials(study, task, shard.domain, shard.model, shard.sample)
        trials = [trial for trial in planned if trial.video.video_id in shard.video_ids]
        references = controls_of(study, task, shard.domain, shard.model, trials)
        for asked in (trials, *(reference.trials for reference in references)):
            requests = [trial.request for trial in asked]
            runner.ask(shard.model, requests, f"{shard.domain}, {task.name}")


def _trials(
    study: StudyFolder, task: AnyTask, domain: str, model: str, sample: int | None
) -> list[Trial]:
    trials = plan_trials(study, task, domain, model)
    chosen = None if sample is None else set(sample_order(study, task)[:sample])
    return [trial for trial in trials if chosen is None or trial.item.id in chosen]


def _build(study: StudyFolder, runner: Runner, video: Video) -> None:
    timeline, settings = timeline_of(study, video), study.settings
    if timeline and (settings.builder > 1 or building_models(settings)):
        file, reader = study.file_of(video), reader_name(study, video)
        screen = VideoText(video, file, timeline.samples, timeline.spans, reader)
        times, _funnel = choose_key_frames(screen, settings, runner.ask)
        write_questions(context_of(study, screen, times, runner.ask, picture_encoder(study)))
        dynamics_of(study, screen)
        frame_references(study, screen, times, imported_frames(study), runner.ask)
