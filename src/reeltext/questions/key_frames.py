"""Chooses the frames to write questions from (TextVidBench §3.1, steps 1 to 3)."""

import re
from collections.abc import Hashable, Iterator, Sequence
from itertools import islice

from reeltext.asking.request import Ask, Request, View
from reeltext.metrics.answers import final_answer
from reeltext.models.protocol import Answer
from reeltext.questions.funnel import MODEL_ERROR, Funnel
from reeltext.questions.quota import question_quota
from reeltext.questions.spread import spread
from reeltext.questions.video_text import VideoText, is_readable
from reeltext.study.records import FunnelCount
from reeltext.study.settings import Settings
from reeltext.text.span import Span
from reeltext.video.file import VideoFile

FILTER_PROMPT = "Is there clear, readable text in the image?"
"""Told to "answer yes or no" as well, small models give one reply to every frame."""
FRAMES_PER_QUESTION = 3
"""How many frames a model may be shown for each question that is wanted of it."""
NEW_PICTURE = 0.1
"""The share of the picture that must change for a frame to count as another picture."""


def choose_key_frames(
    text: VideoText, settings: Settings, ask: Ask
) -> tuple[list[float], list[FunnelCount]]:
    """The key frames' times, and their funnel."""
    wanted = settings.questions
    quota = question_quota(text.video, wanted)
    times = [sample.time for sample in text.samples]
    filtering = ["filter"] if wanted.filter else []
    if wanted.ocr_gate:
        funnel = Funnel("frames", ["sampled", "ocr_gate", "similarity", *filtering])
        times = _with_good_text(text, times, funnel)
    else:
        funnel = Funnel("frames", ["sampled", *filtering, "similarity"])

    def verdicts(asked: Sequence[float]) -> list[str | None]:
        assert wanted.filter
        views = (frame_view(text.file, time, settings) for time in asked)
        requests = [Request(view=view, prompt=FILTER_PROMPT, max_tokens=12) for view in views]
        outcomes = ask(wanted.filter, requests, f"Filtering {text.video.video_id}")
        return [_objection(outcome.answer) for outcome in outcomes]

    if wanted.filter and not wanted.ocr_gate:
        stills = _first_of_each_still(text)
        firsts = sorted(set(stills.values()))
        objections = dict(zip(firsts, verdicts(firsts), strict=True))
        for time in times:
            if objection := objections[stills[time]]:
                funnel.drop("filter", objection)
        times = [time for time in times if not objections[stills[time]]]

    kept = _distinct_frames(text, times, by_picture=not wanted.ocr_gate)
    funnel.drop("similarity", "like its neighbour", len(times) - len(kept))

    if wanted.filter and wanted.ocr_gate:
        asked = sorted(islice(spread(kept), FRAMES_PER_QUESTION * quota))
        funnel.drop("filter", "not needed for the quota", len(kept) - len(asked))
        objections = dict(zip(asked, verdicts(asked), strict=True))
        for objection in filter(None, objections.values()):
            funnel.drop("filter", objection)
        kept = [time for time in asked if not objections[time]]
    return sorted(kept), funnel.rows(text.video.video_id, len(kept))


def frame_view(file: VideoFile, time: float, settings: Settings) -> View:
    """One frame as a model is shown it."""
    frames = settings.frames
    return View(video=file, times=(time,), max_side=frames.size, slices=frames.slices)


def _is_good(line: Span, time: float) -> bool:
    """Whether a line is worth asking about at a time. One that moves is, where it is clearest."""
    return is_readable(line) and (time == line.time or not line.moving)


def _distinct_frames(text: VideoText, times: Sequence[float], *, by_picture: bool) -> list[float]:
    """The fewest of `times` that between them show all their good text, and maybe each picture.

    Text is often drawn in or faded out, so each is the middle of the stretch that shows most.
    """
    pictures = dict(_numbered_pictures(text)) if by_picture else {}
    kept: list[float] = []
    covered: set[Hashable] = set()
    fresh: set[Hashable] = set()
    stretch: list[float] = []
    for time in times:
        shown: set[Hashable] = {span for span in text.at(time) if _is_good(span, time)}
        if by_picture:
            shown.add(("picture", pictures[time]))
        if not fresh <= shown:
            kept.append(stretch[len(stretch) // 2])
            covered |= fresh
            fresh = set()
        if shown - covered != fresh:
            fresh, stretch = shown - covered, []
        stretch.append(time)
    return [*kept, stretch[len(stretch) // 2]] if fresh else kept


def _numbered_pictures(text: VideoText) -> Iterator[tuple[float, int]]:
    number, drift = 0, 0.0
    for sample in text.samples:
        drift += sample.change
        if drift >= NEW_PICTURE:
            number, drift = number + 1, 0.0
        yield sample.time, number


def _first_of_each_still(text: VideoText) -> dict[float, float]:
    """For each sample, the first one since which nothing has changed."""
    firsts: dict[float, float] = {}
    for sample in text.samples:
        if sample.change or not firsts:
            first = sample.time
        firsts[sample.time] = first
    return firsts


def _with_good_text(text: VideoText, times: Sequence[float], funnel: Funnel) -> list[float]:
    kept = []
    for time in times:
        lines = text.at(time)
        if any(_is_good(line, time) for line in lines):
            kept.append(time)
        else:
            funnel.drop("ocr_gate", "text too brief or unclear" if lines else "no text")
    return kept


def _objection(answer: Answer) -> str | None:
    if answer.status == "error":
        return MODEL_ERROR
    verdict = re.search(r"\b(yes|no)\b", final_answer(answer.reply).lower())
    if verdict is None:
        return "the model gave no verdict"
    return None if verdict[1] == "yes" else "the model sees no good text"
