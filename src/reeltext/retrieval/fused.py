"""Guidance for any question: the best evidence as frames, crops and what OCR read there."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from reeltext.asking.request import Request
from reeltext.retrieval.evidence import Evidence, EvidenceIndex
from reeltext.retrieval.frames import QuoteGuide
from reeltext.retrieval.lookup import best_match
from reeltext.retrieval.passage import crop_around
from reeltext.retrieval.query import Query
from reeltext.retrieval.signals import gap
from reeltext.text.boxes import padded
from reeltext.text.span import WHOLE, Box, Window

_MIN_QUOTE_SCORE = 0.8
_MAX_RIVAL_GAP = 1.0
"""Evidence whose score is this close to the best is shown too."""
_MIN_NAMED_SIGNAL, _MAX_NAMED_GAP_LINES = 0.3, 4.0
"""A crop also holds the text that the question names, if it matches this well and is this near."""
_REPEAT_OFFSET_SECONDS = 0.001
"""A view has one crop for each time, so a frame is shown a second time this much later."""
_MAX_READING_CHARACTERS = 300


@dataclass(frozen=True)
class FusedGuide:
    """Chooses what a model is shown of one video, from the question's words alone."""

    quotes: QuoteGuide
    evidence: Callable[[], EvidenceIndex]
    """Returns the video's index. It is called only when needed, since it may load models."""

    def request(
        self, request: Request, question: str, window: Window = WHOLE, *, for_time: bool = False
    ) -> Request:
        """The request with its frames replaced by the best evidence; unchanged if there is none.

        With `for_time`, the question asks for a moment, so each text is shown as it first appears.
        """
        assert request.view.video is not None
        if for_time and self.quotes_the_screen(question, window):
            return replace(request, view=self.quotes.view(request.view, question, window))
        shown = self.chosen(self.evidence().rank(question, window), window, for_time=for_time)
        if shown[0].text is None and "picture" not in shown[0].signals:
            return request
        size, settings = request.view.video.size, self.quotes.settings
        crops = {evidence.time: crop_of(evidence, size) for evidence in shown}
        best = shown[0]
        if best.text and not for_time and len(crops) < settings.frames:
            crops |= {best.time: whole(size), best.time + _REPEAT_OFFSET_SECONDS: crops[best.time]}
        times, boxes = zip(*sorted(crops.items()), strict=True)
        prompt = request.prompt
        if settings.ocr_text and not for_time:
            prompt = with_reading(prompt, question, [e.answer for e in shown if e.answer])
        view = replace(request.view, times=times, crops=boxes)
        return replace(request, view=view, prompt=prompt, cited_time=best.time)

    def quotes_the_screen(self, question: str, window: Window = WHOLE) -> bool:
        """Whether the question quotes a line that is there, which leaves no doubt of its time."""
        match = best_match(self.quotes.index, question, window)
        return bool(
            Query.of_question(question).quotes and match and match.score >= _MIN_QUOTE_SCORE
        )

    def chosen(
        self, ranked: Sequence[Evidence], window: Window = WHOLE, *, for_time: bool = False
    ) -> list[Evidence]:
        """The evidence to show: the best, and its close rivals at other moments.

        Unless `for_time`, one of the frames is kept free for the best one's whole picture.
        """
        settings, chosen = self.quotes.settings, list[Evidence]()
        most = max(settings.least_frames, settings.frames - (not for_time))
        for evidence in ranked:
            is_rival = evidence.score >= ranked[0].score - _MAX_RIVAL_GAP
            if len(chosen) >= (most if is_rival else settings.least_frames):
                break
            if for_time and (text := evidence.text) and not text.moving:
                evidence = replace(evidence, time=max(text.start, window[0]))
            apart = max(settings.gap_seconds, 2 * _REPEAT_OFFSET_SECONDS)
            if all(abs(evidence.time - other.time) > apart for other in chosen):
                chosen.append(evidence)
        return chosen


def crop_of(evidence: Evidence, size: tuple[int, int]) -> Box:
    """The box to show for some evidence: its text, or else the whole frame.

    The text that the question names is included if it is near.
    """
    text, named = evidence.text, evidence.named
    if text is None or (text.moving and evidence.time != text.time):
        return whole(size)
    held = [text.box]
    if (
        named
        and evidence.signals["named_there"] > _MIN_NAMED_SIGNAL
        and gap(named, text.box) < _MAX_NAMED_GAP_LINES
    ):
        held.append(named.box)
    return crop_around([padded(box, text.line_height / 4, 0) for box in held], size)


def whole(size: tuple[int, int]) -> Box:
    """The box of a whole frame of this size."""
    return 0.0, 0.0, float(size[0]), float(size[1])


def with_reading(prompt: str, question: str, readings: Sequence[str]) -> str:
    """The prompt with what OCR read after its question, as small models were trained to see it."""
    if not readings:
        return prompt
    quoted = (
        json.dumps(r[:_MAX_READING_CHARACTERS], ensure_ascii=False) for r in dict.fromkeys(readings)
    )
    line = f"Reference OCR token: {', '.join(quoted)}"
    before, found, after = prompt.partition(question)
    return f"{before}{found}\n{line}{after}" if found else f"{line}\n{prompt}"
