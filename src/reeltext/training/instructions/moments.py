"""VideoTime from imported moments: when a described moment begins."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from reeltext.study.records import Moment, Question, Video
from reeltext.study.settings import Settings
from reeltext.tasks.built_in.grounding import Grounding
from reeltext.training.instructions.answers import planned_turns
from reeltext.training.instructions.clips import Clip
from reeltext.training.instructions.example import Example
from reeltext.training.instructions.joining import shifted
from reeltext.training.instructions.views import packed
from reeltext.video.file import VideoFile
from reeltext.video.joined import JoinedVideo

MOMENT_QUESTION = "At what time does this moment begin? {description}"
_ANNOTATED_SECONDS = 30.0
"""DiDeMo's annotators saw no more of a video, so a moment may recur after that."""


def moment_examples(
    moments: Sequence[Moment], video: Video, file: VideoFile, settings: Settings
) -> Iterator[Example]:
    """Examples on the annotated part of a video, which is shown as a video of its own."""
    clip = Clip(0, min(video.duration, _ANNOTATED_SECONDS))
    pixels = JoinedVideo(((file, clip.start, clip.end),))
    alone = replace(video, key=pixels.key, duration=pixels.cuts[-1])
    turns = (
        turn
        for moment in moments
        for turn in planned_turns(
            Grounding(), shifted(_question_on(moment), clip, 0), alone, pixels, settings
        )
    )
    return packed("video_time", [video], turns, settings.instructions.turns)


def _question_on(moment: Moment) -> Question:
    return Question(
        id=moment.id,
        video_id=moment.video_id,
        generator=moment.generator,
        question="",
        answers=(moment.description,),
        time=moment.start,
        start=moment.start,
        end=moment.end,
        grounding_question=MOMENT_QUESTION.format(description=moment.description),
    )
