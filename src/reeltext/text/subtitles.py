"""Spans as subtitles, in SubRip and in WebVTT."""

import html
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from reeltext.text.boxes import text_of
from reeltext.text.span import Span

_MARKUP = re.compile(r"<(?=[/\w])|\{(?=\\|\w:)|--(?=>)")
"""What a player would take for a tag, an override or a cue's times. SubRip has no escapes."""
_MIN_CUE_SECONDS = 0.25
"""Lines that come or go this close together do so in one cue."""


@dataclass(frozen=True)
class Cue:
    """The lines that show together, in reading order."""

    start: float
    end: float
    text: str


def cues_of(spans: Sequence[Span]) -> list[Cue]:
    """One cue for each stretch in which the text on screen stays the same.

    Cues never overlap, since players disagree on what to do with those that do.
    """
    starting = defaultdict(list)
    for span in spans:
        starting[span.start].append(span)
    cues: list[Cue] = []
    shown: list[Span] = []
    for start, end in pairwise(sorted({*starting, *(span.end for span in spans)})):
        shown = [span for span in shown + starting[start] if span.end > start]
        is_whole = any((span.start, span.end) == (start, end) for span in shown)
        if not shown or (end - start < _MIN_CUE_SECONDS and not is_whole):
            continue
        text = text_of(shown)
        if cues and cues[-1].text == text and all(span.start < start for span in shown):
            start = cues.pop().start
        cues.append(Cue(start, end, text))
    return cues


def format_srt(spans: Sequence[Span]) -> str:
    return "".join(
        f"{number}\n{_times(cue, ',')}\n{_MARKUP.sub(_broken, cue.text)}\n\n"
        for number, cue in enumerate(cues_of(spans), 1)
    )


def format_vtt(spans: Sequence[Span]) -> str:
    cues = (f"{_times(cue, '.')}\n{html.escape(cue.text, False)}\n\n" for cue in cues_of(spans))
    return "WEBVTT\n\n" + "".join(cues)


FORMATS = {"srt": format_srt, "vtt": format_vtt}


def _broken(markup: re.Match[str]) -> str:
    return markup[0] + "\N{WORD JOINER}"


def _times(cue: Cue, point: str) -> str:
    return f"{_clock(cue.start, point)} --> {_clock(cue.end, point)}"


def _clock(seconds: float, point: str) -> str:
    whole, milliseconds = divmod(round(seconds * 1000), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{point}{milliseconds:03}"
