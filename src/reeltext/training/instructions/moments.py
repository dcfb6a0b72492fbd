"""VideoTime: when a described moment begins, or a line of text first appears."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from reeltext.files import content_key
from reeltext.questions.draft import TWIN
from reeltext.questions.video_text import VideoText, appearances, is_quotable
from reeltext.questions.wording import is_clean, without_bullet
from reeltext.study.records import Moment, Question, Video
from reeltext.study.settings import Settings
from reeltext.tasks.built_in.grounding import Grounding
from reeltext.text.likeness import letters
from reeltext.text.personal import holds_personal_data
from reeltext.training.instructions.answers import planned_turns
from reeltext.training.instructions.clips import Clip, random_clips
from reeltext.training.instructions.example import Example
from reeltext.training.instructions.joining import shifted
from reeltext.training.instructions.views import Turn, packed
from reeltext.video.file import VideoFile
from reeltext.video.joined import JoinedVideo

MOMENT_QUESTION = "At what time does this moment begin? {description}"
_ANNOTATED_SECONDS = 30.0
"""DiDeMo's annotators saw no more of a video, so a moment may recur after that."""
_LEAST_LETTERS = 6


def moment_examples(
    moments: Sequence[Moment], video: Video, file: VideoFile, settings: Settings
) -> Iterator[Example]:
    questions = (
        Question(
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
        for moment in moments
    )
    turns = _turns(
        questions, video, file, Clip(0, min(video.duration, _ANNOTATED_SECONDS)), settings
    )
    return packed("video_time", [video], turns, settings.instructions.turns)


def timeline_examples(screen: VideoText, settings: Settings) -> Iterator[Example]:
    """One example for each of the video's random clips in which some text arrives."""
    most = settings.instructions.turns
    for clip in random_clips(screen.video, settings):
        turns = list(_turns(_arrivals(screen, clip), screen.video, screen.file, clip, settings))
        random.Random(f"{settings.seed}/{screen.video.key}/{clip.start}").shuffle(turns)
        yield from packed("video_time", [screen.video], _varied(turns)[:most], most)


def _turns(
    questions: Iterable[Question], video: Video, file: VideoFile, clip: Clip, settings: Settings
) -> Iterator[Turn]:
    """The clip is shown as a video of its own, whose clock starts at 0."""
    pixels = JoinedVideo(((file, clip.start, clip.end),))
    alone = replace(video, key=pixels.key, duration=pixels.cuts[-1])
    for question in questions:
        yield from planned_turns(Grounding(), shifted(question, clip, 0), alone, pixels, settings)


def _arrivals(screen: VideoText, clip: Clip) -> Iterator[Question]:
    """A question for each line that is on screen for one stretch of the clip."""
    inside = (span for span in screen.spans if clip.start <= span.start < clip.end)
    for text in dict.fromkeys(without_bullet(span.text) for span in inside if is_quotable(span)):
        if not is_clean(text) or len(letters(text)) < _LEAST_LETTERS or holds_personal_data(text):
            continue
        shown = appearances(screen.showing(text))
        stretches = [(start, end) for start, end in shown if start < clip.end and end > clip.start]
        if len(stretches) == 1:
            ((start, end),) = stretches
            yield Question(
                id=f"line-{content_key(screen.video.key, text, start)[:12]}",
                video_id=screen.video.video_id,
                generator="template:line",
                question="",
                answers=(text,),
                time=start,
                start=start,
                end=end,
                grounding_question=TWIN.format(subject=f'the text "{text}"'),
            )


def _varied(turns: list[Turn]) -> list[Turn]:
    """Each time once before any twice, lest one crowded screen teach a constant answer."""
    rounds: dict[str, int] = {}
    ranked = []
    for turn in turns:
        rounds[turn.reply] = rounds.get(turn.reply, 0) + 1
        ranked.append((rounds[turn.reply], turn))
    return [turn for _, turn in sorted(ranked, key=lambda pair: pair[0])]
