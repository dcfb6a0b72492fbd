"""One video's timeline, indexed by time and by text."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from rapidfuzz.fuzz import partial_ratio_alignment

from reeltext.questions.grid import OffGrid
from reeltext.questions.wording import digits, squash
from reeltext.study.records import Video
from reeltext.text.blocks import Block
from reeltext.text.roles import find_blocks
from reeltext.text.span import Sample, Span, TextRole, Window
from reeltext.video.file import VideoFile

LEAST_SECONDS = 2.0
"""Text that stays this long is on a frame of any 0.5 fps grid."""
FLICKER_SECONDS = 1.0
"""OCR may miss a line for this long without its having gone."""
_LEGIBLE_CONFIDENCE = 0.85
_SAME_PHRASE = 90
_LEAST_FUZZY = 10


def is_readable(span: Span) -> bool:
    """Whether a line is surely read, and more than a stray mark."""
    return span.confidence >= _LEGIBLE_CONFIDENCE and len(squash(span.text)) > 1


def is_legible(span: Span) -> bool:
    """Whether a line is readable and lasts."""
    return is_readable(span) and span.end - span.start >= LEAST_SECONDS


@dataclass(frozen=True)
class VideoText:
    """One video's samples and spans, indexed."""

    video: Video
    file: VideoFile
    samples: Sequence[Sample]
    spans: Sequence[Span]
    reader: str | None
    """The OCR engine that read the spans. None for a rendered video's exact ones."""
    off_grid: OffGrid = field(default_factory=OffGrid)
    _found: dict[str, list[Span]] = field(default_factory=dict, init=False, repr=False)

    def at(self, time: float) -> list[Span]:
        """The lines on show, from the top."""
        near = self._by_second.get(math.floor(time), ())
        return sorted(
            (span for span in near if span.start <= time < span.end),
            key=lambda span: (span.box[1], span.box[0]),
        )

    @cached_property
    def blocks(self) -> list[Block]:
        """The lines joined into blocks, each with its role, in order of start."""
        return find_blocks(self.spans, self.samples, self.file.size)

    @property
    def is_timed(self) -> bool:
        """Whether it is the third builder's, and so gets the rules that the first two lack."""
        return bool(self.off_grid.times)

    @cached_property
    def is_document(self) -> bool:
        """Whether it is mostly slides or a screen recording."""
        return self._share_of("body", "interface") > 0.5

    @cached_property
    def is_desktop(self) -> bool:
        """Whether it is a recording of a computer's windows and menus."""
        return self.video.width > self.video.height and self._share_of("interface") > 0.1

    def _share_of(self, *roles: TextRole) -> float:
        return sum(block.role in roles for block in self.blocks) / max(1, len(self.blocks))

    def block_of(self, line: Span) -> Block:
        """The block that one of `spans` belongs to."""
        return self._by_line[id(line)]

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
        wanted = squash(phrase)
        if wanted not in self._found:
            self._found[wanted] = self._search(wanted) if wanted else []
        return self._found[wanted]

    def _search(self, wanted: str) -> list[Span]:
        # One slip leaves a half intact, and looking for the halves is quick.
        middle = len(wanted) // 2
        halves = (wanted[:middle], wanted[middle:]) if len(wanted) >= _LEAST_FUZZY else (wanted,)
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
    def _by_line(self) -> dict[int, Block]:
        return {id(line): block for block in self.blocks for line in block.lines}

    @cached_property
    def _by_text(self) -> dict[str, list[Span]]:
        index = defaultdict(list)
        for span in self.spans:
            index[squash(span.text)].append(span)
        return index


def holds(line: str, phrase: str) -> bool:
    """Whether one squashed text is in another, but for a misread letter in ten."""
    if phrase in line:
        return True
    fits = len(line) + 1 >= len(phrase) >= _LEAST_FUZZY
    match = partial_ratio_alignment(phrase, line, score_cutoff=_SAME_PHRASE) if fits else None
    return match is not None and digits(line[match.dest_start : match.dest_end]) == digits(phrase)


def appearances(spans: Iterable[Span], gap: float = FLICKER_SECONDS) -> list[Window]:
    """The unbroken stretches that spans cover, given in order of start."""
    stretches: list[Window] = []
    for span in spans:
        if stretches and span.start <= stretches[-1][1] + gap:
            stretches[-1] = (stretches[-1][0], max(stretches[-1][1], span.end))
        else:
            stretches.append((span.start, span.end))
    return stretches
