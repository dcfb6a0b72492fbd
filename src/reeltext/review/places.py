"""Where a text appears in a video, according to its timeline."""

import unicodedata
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise

import polars as pl
import regex

from reeltext.study.folder import StudyFolder
from reeltext.study.tables import TEXT_SPANS
from reeltext.text.blocks import join_lines
from reeltext.text.boxes import around
from reeltext.text.span import Span

WORD_EDGE = r"[\W\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]"
"""What may stand beside a whole word. These scripts put no space between words."""
_MAX_SOUGHT_CHARACTERS = 500
_CACHED_VIDEOS = 8
# A letter or a digit, or the mark within a number such as 3.5 or 10:45.
_SIGNIFICANT = regex.compile(r"[\p{L}\p{M}\p{N}]|(?<=\d)[^\w\s](?=\d)")


class VideoPlaces:
    """One video's lines of text, to search. A place is a span that covers one line or several."""

    def __init__(self, lines: Sequence[Span]) -> None:
        self._lines = lines

    @cached_property
    def passages(self) -> list[Span]:
        """Each text that a viewer reads as one, such as a subtitle of two lines, by start."""
        return [_covering(lines) for lines in self._blocks]

    def whole(self, text: str) -> list[Span]:
        """The places that hold `text` as whole words, whatever its case, spacing and marks."""
        return self._search(_pattern(text, whole_words=True))

    def at(self, text: str, time: float) -> Span | None:
        """The place that holds `text` at that time, if need be inside a longer word."""
        showing = sorted(
            (line for line in self._lines if line.start <= time < line.end),
            key=lambda line: (line.box[1], line.box[0]),
        )
        blocks = [lines for lines in self._blocks if any(x.start <= time < x.end for x in lines)]
        found = (
            place
            for pattern in (_pattern(text, whole_words=True), _pattern(text, whole_words=False))
            for lines in (*blocks, showing)
            for place in _matches(pattern, lines)
        )
        return next((place for place in found if place.start <= time < place.end), None)

    def of(self, text: str, time: float | None = None) -> list[Span]:
        """The places of a text as whole words, and at `time`; with none, those in longer words."""
        places = self.whole(text)
        if time is not None and (own := self.at(text, time)) and own not in places:
            places = sorted([*places, own], key=lambda place: place.start)
        return places or self._search(_pattern(text, whole_words=False))

    @cached_property
    def _blocks(self) -> list[tuple[Span, ...]]:
        return [block.lines for block in join_lines(self._lines)]

    def _search(self, pattern: regex.Pattern[str]) -> list[Span]:
        places = (place for lines in self._blocks for place in _matches(pattern, lines))
        return sorted(dict.fromkeys(places), key=lambda place: place.start)


class Places:
    """The searchable text of each of a study's videos."""

    def __init__(self, study: StudyFolder) -> None:
        self._study = study
        self.in_video = lru_cache(_CACHED_VIDEOS)(self._read)

    @cached_property
    def _spans(self) -> pl.DataFrame:
        return self._study.frame(TEXT_SPANS)

    def _read(self, video_id: str) -> VideoPlaces:
        return VideoPlaces(TEXT_SPANS.rows(self._spans.filter(video_id=video_id)))


def _pattern(text: str, *, whole_words: bool) -> regex.Pattern[str]:
    """A pattern for a text. Spaces and punctuation, which OCR misreads, count only in numbers."""
    sought = _normalised(text[:_MAX_SOUGHT_CHARACTERS])
    characters, gaps = _SIGNIFICANT.findall(sought), _SIGNIFICANT.split(sought)[1:-1]
    if not characters:
        return regex.compile("(?!)")
    body = regex.escape(characters[0]) + "".join(
        _gap_pattern(before, gap, after) + regex.escape(after)
        for (before, after), gap in zip(pairwise(characters), gaps, strict=True)
    )
    if whole_words:
        body = f"(?<=^|{WORD_EDGE}){body}(?=$|{WORD_EDGE})"
    # Part of a number is another number: B12 is not in B120, nor 5 in 3.5.
    head = r"(?<!\d|\d[.,])" * characters[0].isdigit()
    tail = r"(?!\d|[.,]\d)" * characters[-1].isdigit()
    return regex.compile(head + body + tail)


def _gap_pattern(before: str, gap: str, after: str) -> str:
    """What may stand between two characters. "2 - 1" is not 21, and 21 is not "2 - 1"."""
    if not (before + after).isdigit():
        return r"[\W_]*"
    return r"[\W_]+" if gap.strip() else r"\s*"


def _matches(pattern: regex.Pattern[str], lines: Sequence[Span]) -> Iterator[Span]:
    """For each match in the lines, read one after another, the lines that it runs over."""
    texts = [_normalised(line.text) + "\n" for line in lines]
    offsets = list(pairwise(accumulate(map(len, texts), initial=0)))
    for match in pattern.finditer("".join(texts)):
        within = (start < match.end() and match.start() < end for start, end in offsets)
        yield _covering([line for line, is_in in zip(lines, within, strict=True) if is_in])


def _covering(lines: Sequence[Span]) -> Span:
    start, end = max(line.start for line in lines), min(line.end for line in lines)
    return Span(
        text=" ".join(line.text for line in lines),
        start=start,
        end=end,
        time=next((line.time for line in lines if start <= line.time < end), start),
        box=around(line.box for line in lines),
        confidence=min(line.confidence for line in lines),
        role=lines[0].role,
    )


def _normalised(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()
