"""Grounding questions on the timeline's lines, by which a fine-tune is scored on unseen videos.

A video with few benchmark questions still has hundreds of these. They are never trained on, and
are no part of the benchmark.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, zip_longest
from random import Random

from reeltext.evaluation.trials import Trial
from reeltext.files import content_key
from reeltext.questions.draft import TWIN
from reeltext.questions.video_text import VideoText
from reeltext.study.folder import StudyFolder
from reeltext.study.records import Question, Split
from reeltext.study.settings import Settings
from reeltext.tasks.built_in.grounding import Grounding
from reeltext.training.instructions.first_stage import texts_in
from reeltext.training.instructions.grids import tiled_grids
from reeltext.training.instructions.sightings import Sightings

STEP_SECONDS = 5.0
"""The time between two frames, so that the right frame is a hit at a tolerance of 5 seconds."""
_MAX_PER_VIEW = 48


def line_trials(
    study: StudyFolder, split: Split, most_views: int, min_seconds: float = 0.0
) -> list[Trial]:
    """Questions on up to `most_views` stretches of a split's videos, which take turns."""
    texts = (text for text in texts_in(study, split) if text.video.duration >= min_seconds)
    by_video = [list(islice(_by_view(text, study.settings), most_views)) for text in texts]
    views = (trials for turn in zip_longest(*by_video) for trials in turn if trials)
    return [trial for trials in islice(views, most_views) for trial in trials]


def _by_view(text: VideoText, settings: Settings) -> Iterator[list[Trial]]:
    """For each stretch in which some line arrives, in seeded order, its questions."""
    video, draw = text.video, Random(f"{settings.seed}/{text.video.key}/lines")
    sightings = Sightings(text, settings.frames.size)
    grids = list(tiled_grids(video, settings.grounding.frames, STEP_SECONDS))
    for grid in draw.sample(grids, len(grids)):
        pixels = grid.view(text.file, settings).video
        assert pixels is not None
        alone = replace(video, key=pixels.key, duration=grid.duration)
        arrivals = [one for one in sightings.first_on(grid, draw) if one.frame]
        questions = [
            Question(
                id=f"line-{content_key(pixels.key, one.words)[:12]}",
                video_id=video.video_id,
                generator="template:line",
                question="",
                answers=(one.words,),
                time=grid.shown_times[one.frame],
                start=grid.shown_time(one.line.start, one.frame),
                end=grid.shown_time(one.line.end, one.frame),
                grounding_question=TWIN.format(subject=f'the text "{one.words}"'),
            )
            for one in arrivals[:_MAX_PER_VIEW]
        ]
        if questions:
            yield [
                Trial(question, alone, None, planned.request)
                for question in questions
                for planned in Grounding().plan(question, alone, pixels, settings)
            ]
