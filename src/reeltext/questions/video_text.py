"""One video's timeline, indexed by time and by text."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from rapidfuzz.fuzz import partial_ratio_alignment

from reeltext.questions.wording import digits
from reeltext.study.records import Video
from reeltext.text.blocks import Block
from reeltext.text.boxes import height
from reeltext.text.likeness import letters
from reeltext.text.roles import find_blocks
from reeltext.text.span import Sample, Span, Window
from reeltext.video.file import VideoFile

MIN_LEGIBLE_SECONDS = 2.0
"""Text that stays this long is on a frame of any 0.5 fps grid."""
FLICKER_SECONDS = 1.0
"""OCR may miss a line for this long without its having gone."""
MIN_ANSWER_CONFIDENCE = 0.93
"""An answer must be right to the letter, which takes more confidence than finding text."""
MIN_HEIGHT_PIXELS = 11
"""OCR misreads smaller text, and with confidence."""
_MIN_OCR_CONFIDENCE = 0.85
_MIN_MATCH_PERCENT = 90
_MIN_FUZZY_LETTERS = 10


def is_readable(span: Span) -> bool:
    """Whether a line is surely read, and more than a stray mark."""
    return span.confidence >= _MIN_OCR_CONFIDENCE and len(letters(span.text)) > 1


def is_legible(span: Span) -> bool:
    """Whether a line is readable, and stays long enough for a model to be shown it."""
    return is_readable(span) and span.end - span.start >= MIN_LEGIBLE_SECONDS


@dataclass(frozen=True)
class VideoText:
    """All the text that one video shows, for look-up by time and by words."""

    video: Video
    file: VideoFile
    samples: Sequence[Sample]
    spans: Sequence[Span]
    reader: str | None
    """The OCR engine that read the spans. None for a rendered video's exact ones."""
    _found: dict[str, list[Span]] = field(default_factory=dict, init=False, repr=False)

    def at(self, time: float) -> list[Span]:
        """The lines on show, from the top."""
        near = self._by_second.get(math.floor(time), ())
        return sorted(
            (span for span in near if span.start <= time < span.end),
            key=lambda span: (span.box[1], span.box[0]),
        )

    def during(self, start: float, end: float) -> list[Span]:
        """The lines that show at any time from `start` until `end`."""
        seconds = range(math.floor(start), math.ceil(end))
        near = dict.fromkeys(span for second in seconds for span in self._by_second.get(second, ()))
        return [span for span in near if span.start < end and start < span.end]

    @cached_property
    def blocks(self) -> list[Block]:
        """The lines joined into blocks, each with its role, in order of start."""
        return find_blocks(self.spans, self.samples, self.file.size)

    def block_of(self, line: Span) -> Block:
        """The block that one of `spans` belongs to."""
        return self._by_line[line]

    def blocks_during(self, windows: Iterable[Window]) -> Iterator[Block]:
        """Each block that shows within any of the windows, once."""
        seen: set[int] = set()
        for start, end in windows:
            for second in range(math.floor(start), math.ceil(end)):
                for block in map(self.block_of, self._by_second.get(second, ())):
                    if id(block) not in seen and block.start < end and start < block.end:
                        seen.add(id(block))
                        yield block

    def showing(self, phrase: str) -> list[Span]:
        """Every line that holds a phrase, by start. A letter may be misread, but not a digit."""
        wanted = letters(phrase)
        if wanted not in self._found:
            self._found[wanted] = self._search(wanted) if wanted else []
        return self._found[wanted]

    def _search(self, wanted: str) -> list[Span]:
        # One slip leaves a half intact, and looking for the halves is quick.
        middle = len(wanted) // 2
        halves = (
            (wanted[:middle], wanted[middle:]) if len(wanted) >= _MIN_FUZZY_LETTERS else (wanted,)
        )
        near = dict.fromkeys(line for half in halves for line in self._lines_with(half))
        found = (span for line in near if holds(line, wanted) for span in self._by_text[line])
        return sorted(found, key=lambda span: (span.start, span.box))

    def _lines_with(self, part: str) -> Iterator[str]:
        text, end = self._all_text, 0
        while (place := text.find(part, end)) >= 0:
            end = text.index("\n", place)
            yield text[text.rfind("\n", 0, place) + 1 : end]

    @cached_property
    def _all_text(self) -> str:
        return "".join(f"{line}\n" for line in self._by_text)

    @cached_property
    def _by_second(self) -> dict[int, list[Span]]:
        index = defaultdict(list)
        for span in self.spans:
            for second in range(math.floor(span.start), math.ceil(span.end)):
                index[second].append(span)
        return index

    @cached_property
    def _by_line(self) -> dict[Span, Block]:
        return {line: block for block in self.blocks for line in block.lines}

    @cached_property
    def _by_text(self) -> dict[str, list[Span]]:
        index = defaultdict(list)
        for span in self.spans:
            index[letters(span.text)].append(span)
        return index


def holds(line: str, phrase: str) -> bool:
    """Whether a phrase is in a line, but for a misread letter in ten. Both are `letters`."""
    if phrase in line:
        return True
    fits = len(line) + 1 >= len(phrase) >= _MIN_FUZZY_LETTERS
    match = partial_ratio_alignment(phrase, line, score_cutoff=_MIN_MATCH_PERCENT) if fits else None
    return match is not None and digits(line[match.dest_start : match.dest_end]) == digits(phrase)


def is_quotable(span: Span) -> bool:
    """Whether a line is legible, and so large and clear that it can be trusted to the letter."""
    is_large = height(span.box) >= MIN_HEIGHT_PIXELS
    return is_legible(span) and span.confidence >= MIN_ANSWER_CONFIDENCE and is_large


def appearances(spans: Iterable[Span], gap: float = FLICKER_SECONDS) -> list[Window]:
    """The unbroken stretches that spans cover, given in order of start."""
    stretches: list[Window] = []
    for span in spans:
        if stretches and span.start <= stretches[-1][1] + gap:
            stretches[-1] = (stretches[-1][0], max(stretches[-1][1], span.end))
        else:
            stretches.append((span.start, span.end))
    return stretches
