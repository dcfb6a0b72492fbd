"""References for frame OCR: exact ones from a rendered video's truth, or drafts for review."""

import math
from collections.abc import Sequence
from itertools import islice

from reeltext.asking.request import Ask, Request, View
from reeltext.files import content_key
from reeltext.metrics.wrappers import unwrap
from reeltext.questions.spread import spread
from reeltext.questions.video_text import VideoText
from reeltext.study.records import FrameReference, Video
from reeltext.study.settings import FrameOcrSettings
from reeltext.text.boxes import text_of
from reeltext.text.personal import holds_personal_data
from reeltext.video.file import VideoFile
from reeltext.video.render import Truth

_TRIES_PER_FRAME = 20
"""Frames looked at for each one wanted."""


def exact_references(video: Video, truth: Truth, count: int) -> list[FrameReference]:
    """A rendered video's true text, in frames that are unlike each other and cut no line."""
    references = []
    taken: list[set[str]] = []
    seconds = [float(second) for second in range(math.ceil(truth.duration))]
    for time in islice(spread(seconds), _TRIES_PER_FRAME * count):
        text = truth.text_at(time)
        words = {word for word in text.split() if word[0].isalpha()}
        distinct = all(len(words & other) <= len(words) / 2 for other in taken)
        if words and distinct and truth.is_exact_at(time):
            taken.append(words)
            kind = truth.lines_at(time)[0].kind
            references.append(
                FrameReference(
                    id=_id(video, time),
                    video_id=video.video_id,
                    generator="exact",
                    time=time,
                    reference=text,
                    category=kind,
                )
            )
        if len(references) == count:
            break
    return sorted(references, key=lambda reference: reference.time)


def timeline_references(
    text: VideoText, key_times: Sequence[float], count: int
) -> list[FrameReference]:
    """What OCR read in key frames, as drafts. No model is scored on one until it is reviewed."""
    video, texts = text.video, dict[str, float]()
    for time in islice(spread(key_times), _TRIES_PER_FRAME * count):
        shown = text_of(text.at(time))
        if shown and len(texts) < count and not holds_personal_data(shown):
            texts.setdefault(shown, time)
    return [
        FrameReference(
            id=_id(video, time),
            video_id=video.video_id,
            generator="timeline",
            made_by=(text.reader,) if text.reader else (),
            time=time,
            reference=shown,
            category=video.subdomain,
        )
        for shown, time in sorted(texts.items(), key=lambda pair: pair[1])
    ]


def drafted_references(
    video: Video, file: VideoFile, key_times: Sequence[float], settings: FrameOcrSettings, ask: Ask
) -> list[FrameReference]:
    """The `drafter` model's transcriptions, less those that failed or hold personal data."""
    if not (settings.drafter and key_times):
        return []
    times = sorted(islice(spread(key_times), settings.frames_per_video))
    requests = [
        Request(
            view=View(video=file, times=(time,), max_side=settings.size, slices=settings.slices),
            prompt=settings.prompt,
            max_tokens=settings.max_tokens,
        )
        for time in times
    ]
    outcomes = ask(settings.drafter, requests, f"Transcribing frames of {video.video_id}")
    return [
        FrameReference(
            id=_id(video, time),
            video_id=video.video_id,
            generator="draft",
            made_by=(settings.drafter,),
            doubt="the draft was cut short" if outcome.answer.status == "truncated" else None,
            time=time,
            reference=_transcript(outcome.answer.reply),
            category=video.subdomain,
        )
        for time, outcome in zip(times, outcomes, strict=True)
        if outcome.answer.status in {"ok", "truncated"}
        and not holds_personal_data(outcome.answer.reply)
    ]


def _id(video: Video, time: float) -> str:
    return "f-" + content_key(video.key, time)[:16]


def _transcript(reply: str) -> str:
    """The reply without its code fence. Other markup stays, since it may be on screen."""
    wrapped = unwrap(reply.strip())
    return wrapped[1] if wrapped and wrapped[0] == "fence" else reply.strip()
