"""Needle questions on inputs long enough for NUPI, for its search and for its ablation."""

import math

from reeltext.evaluation.trials import Trial, settings_for
from reeltext.study.manifest import domains
from reeltext.study.records import Split
from reeltext.study.tables import QUESTIONS
from reeltext.tasks.built_in.needle import Needle
from reeltext.tasks.sampling import GRID_SECONDS
from reeltext.training.finetune import Finetune


def long_trials(finetune: Finetune, split: Split) -> list[Trial]:
    """A split's needle trials with exactly the search's number of frames.

    A shorter video has none. The windows are those of the study that are long enough, or
    else the shortest length that would be.
    """
    study, frames = finetune.study, finetune.settings.nupi.frames
    least = math.ceil(frames * GRID_SECONDS / 60)
    settings = settings_for(study.settings, finetune.card().restore(finetune.base.local()[1]))
    minutes = tuple(length for length in settings.needle.window_minutes if length >= least)
    needle = settings.needle.model_copy(
        update={"window_minutes": minutes or (least,), "max_frames": frames}
    )
    settings = settings.model_copy(update={Needle.name: needle})
    trials = []
    for domain in domains(study):
        videos = study.usable_videos(domain=domain)
        for question in study.read(QUESTIONS, domain=domain):
            if (video := videos.get(question.video_id)) and video.split == split:
                trials += [
                    Trial(question, video, one.window_minutes, one.request)
                    for one in Needle().plan(question, video, study.file_of(video), settings)
                    if len(one.request.view.times) == frames
                ]
    return trials
