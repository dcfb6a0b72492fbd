"""VideoTextQA: questions on clips from six scenarios, joined into one longer video."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from reeltext.files import content_key
from reeltext.retrieval.query import Query
from reeltext.study.records import Question, Video
from reeltext.study.settings import Settings
from reeltext.tasks.built_in.needle import Needle
from reeltext.tasks.diagnosis import known_showing
from reeltext.text.likeness import letters
from reeltext.text.span import Span
from reeltext.training.instructions.answers import planned_turns
from reeltext.training.instructions.clips import Clip
from reeltext.training.instructions.example import Example
from reeltext.training.instructions.views import packed
from reeltext.video.file import VideoFile
from reeltext.video.joined import JoinedVideo

SCENARIOS = 6
CLIP_SECONDS = 30.0
"""The mean length of the public sets' clips."""


@dataclass(frozen=True, kw_only=True)
class Piece:
    """A clip to be joined, with its questions on its video's clock."""

    scenario: tuple[str, str]
    video: Video
    file: VideoFile
    clip: Clip
    questions: tuple[Question, ...]
    text: str
    """The letters of its lines; empty for a video that was not read."""


def pieces_of(
    domain: str, video: Video, file: VideoFile, questions: Sequence[Question], spans: Sequence[Span]
) -> Iterator[Piece]:
    """The stretches that hold evidence; the whole video if a question does not say where."""
    whole = any(question.time is None for question in questions)
    count = 1 if whole else max(1, round(video.duration / CLIP_SECONDS))
    by_place = defaultdict(list)
    for question in questions:
        by_place[min(int((question.time or 0) // CLIP_SECONDS), count - 1)].append(question)
    for place, inside in sorted(by_place.items()):
        end = video.duration if place == count - 1 else (place + 1) * CLIP_SECONDS
        clip = Clip(place * CLIP_SECONDS, end)
        lines = {letters(s.text) for s in spans if s.start < clip.end and s.end > clip.start}
        yield Piece(
            scenario=(domain, video.subdomain or ""),
            video=video,
            file=file,
            clip=clip,
            questions=tuple(inside),
            text="\n".join(lines),
        )


def deal(pieces: Sequence[Piece], seed: int) -> list[list[Piece]]:
    """Groups of six pieces, and one of the rest, with each scenario spread over the groups."""
    ordered = sorted(
        pieces, key=lambda p: (p.scenario, content_key(seed, p.video.key), p.clip.start)
    )
    seats = sorted(range(len(ordered)), key=lambda seat: seat % SCENARIOS)
    groups: list[list[Piece]] = [[] for _ in range(0, len(ordered), SCENARIOS)]
    for seat, piece in zip(seats, ordered, strict=True):
        groups[seat // SCENARIOS].append(piece)
    for place, group in enumerate(groups):
        random.Random(f"{seed}/{place}").shuffle(group)
    return groups


def joined_examples(pieces: Sequence[Piece], settings: Settings) -> Iterator[Example]:
    joined = JoinedVideo(tuple((p.file, p.clip.start, p.clip.end) for p in pieces))
    whole = replace(pieces[0].video, key=joined.key, duration=joined.cuts[-1])
    turns = (
        turn
        for piece, begins in zip(pieces, joined.cuts, strict=False)
        for question in piece.questions
        if not any(_also_fits(question, p) for p in pieces if p.video.key != piece.video.key)
        for turn in planned_turns(
            Needle(), shifted(question, piece.clip, begins), whole, joined, settings
        )
    )
    videos = [piece.video for piece in pieces]
    return packed("video_text_qa", videos, turns, settings.instructions.turns)


def shifted(question: Question, clip: Clip, begins: float) -> Question:
    """The question on a clock where its clip `begins`. One with no time gets the whole clip."""

    def moved(time: float) -> float:
        return round(min(max(time, clip.start), clip.end) - clip.start + begins, 6)

    if question.time is None or not (shown := known_showing(question)):
        return replace(question, start=moved(clip.start), end=moved(clip.end))
    start, end = shown
    return replace(question, time=moved(question.time), start=moved(start), end=moved(end))


def _also_fits(question: Question, other: Piece) -> bool:
    """Whether another clip shows all that a question quotes, or answers its words otherwise."""
    quotes = [letters(quote) for quote in Query.of_question(question.question).quotes]
    if quotes and other.text and all(quote in other.text for quote in quotes):
        return True
    return any(
        letters(rival.question) == letters(question.question) and rival.answers != question.answers
        for rival in other.questions
    )
