"""Reading a long video's samples with as little OCR as keeps the text that a viewer could read.

Known lines are followed by their pixels, and only the strokes that they leave unexplained are
candidates for the detector.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial

import cv2
import numpy as np

from reeltext.text.boxes import around, core, covered, height, padded, width
from reeltext.text.engine import Engine, Picture, Quad, Reading, box_in, quad_of, read_lines
from reeltext.text.lines import tightened
from reeltext.text.reading.attention import MIN_NEW_SHARE, Attention
from reeltext.text.reading.change import Mask, changed, detail_of, inked, pixels_of, same_strokes
from reeltext.text.reading.following import HiddenLines, KnownLine, follow
from reeltext.text.reading.recent import RecentLines
from reeltext.text.reading.regions import Region, detect_in, merged
from reeltext.text.span import Box
from reeltext.video.lazy_frames import LazyFrame

_MIN_PAGE_LINES = 25
"""On a page of so many lines, what lasts under a step is being typed, or is a passing menu."""
_MAX_COUNTER_HEIGHTS = 5
"""The length of a clock or a counter, which is read on a page too however briefly it shows."""
_MAX_FLEETING_LINES = 4
"""Nobody reads more lines than this that are gone within half a sample."""
_MIN_FOUND_CONFIDENCE = 0.85
_SURE_CONFIDENCE = 0.93
_BLANK_GREY = 128


class GreyFrame:
    """A frame's brightness and its strokes, each worked out when first needed."""

    def __init__(self, frame: LazyFrame) -> None:
        self.time, self.grey, self.pixels = frame.time, frame.grey, frame.pixels

    @cached_property
    def detail(self) -> Picture:
        return detail_of(self.grey)


class CoarseReader:
    """Holds the lines of the latest sample, and the strokes that have been accounted for."""

    def __init__(self, engine: Engine, shape: tuple[int, ...]) -> None:
        self._engine, self._attention = engine, Attention(shape)
        self._recent = RecentLines(_SURE_CONFIDENCE)
        self._known: list[KnownLine] = []
        self._hidden = HiddenLines()
        self._seen: Picture = np.full(shape, _BLANK_GREY, np.uint8)
        """Each pixel's detail when it was last accounted for, so that a slow fade adds up."""
        self.is_behind = True
        """Whether strokes are left that a later sample must look at, even if it is the same."""

    @property
    def lines(self) -> list[Reading]:
        """The lines of the latest sample, with the illegible ones."""
        return [line.reading for line in self._known]

    @property
    def _is_page(self) -> bool:
        return sum(_is_found(line.reading) for line in self._known) >= _MIN_PAGE_LINES

    def advance(self, sample: GreyFrame, neighbours: Sequence[GreyFrame], change: float) -> bool:
        """Take a sample, with the frames half a step to either side. Returns whether OCR ran.

        `change` is the share of the picture that differs from the sample before.
        """
        self._attention.tick(change)
        detail = sample.detail
        touched = changed(self._seen, detail)
        self._known, gone = follow(self._known, detail, touched)
        for line in gone:
            self._seen[line.area], touched[line.area] = _BLANK_GREY, True
        self._known += self._hidden.take_shown(self._known, detail)
        self._hidden.add(line for line in gone if _is_worth_keeping(line.reading))
        new = touched & inked(detail)
        for line in self._known:
            new[pixels_of(line.reading.box)] = False
        cv2.copyTo(detail, (touched & ~new).view(np.uint8), self._seen)
        self.is_behind = bool((self._attention.grid.shares(new) > MIN_NEW_SHARE).any())
        if not self.is_behind:
            return False
        regions = self._regions(detail, neighbours, new, gone)
        is_new = partial(self._is_unexplained, new)
        quads = detect_in(self._engine, sample.pixels(), regions, is_new) if regions else []
        for area in (pixels_of(region.box) for region in regions):
            self._seen[area] = detail[area]
        found = self._read(sample, neighbours, quads)
        self._attention.learn(regions, [line.box for line in found if _is_found(line)])
        return bool(regions)

    def _regions(
        self, detail: Picture, neighbours: Sequence[GreyFrame], new: Mask, gone: Sequence[KnownLine]
    ) -> list[Region]:
        """Where to detect: among the new strokes, and where they have replaced a legible line."""
        tolerance = (
            np.asarray(cv2.absdiff(detail, np.full_like(detail, _BLANK_GREY)), np.uint8) >> 2
        )
        alike = [new & (cv2.absdiff(detail, other.detail) < tolerance) for other in neighbours]
        before, after = (alike[0], alike[-1]) if alike else (new, new)
        steady, is_page = before & after, self._is_page
        held = steady if is_page else before | after
        lines = [line.reading.box for line in (*self._known, *gone) if _is_found(line.reading)]
        regions = self._attention.regions(detail, new, held, steady, lines)
        for box in (line.reading.box for line in gone if _is_found(line.reading)):
            strokes = (steady if is_page and not _is_short(box) else new)[pixels_of(box)]
            if np.count_nonzero(strokes) > MIN_NEW_SHARE * strokes.size:
                regions.append(self._attention.region_of(box))
        return merged(map(self._with_known_lines, regions))

    def _with_known_lines(self, region: Region) -> Region:
        """The region, widened to hold the lines on its rows that new strokes may continue."""
        boxes = (line.reading.box for line in self._known if line.reading.text)
        met = [
            padded(box, height(box), 0)
            for box in boxes
            if covered(box, region.box) > 0 and region.box[1] < box[1] and box[3] < region.box[3]
        ]
        return Region(around([region.box, *met]), region.scale)

    def _is_unexplained(self, new: Mask, box: Box) -> bool:
        """Whether a detected line is not a known one: it has new strokes, or is elsewhere."""
        if not (width(box) and height(box)):
            return False
        inner = core(box)
        if np.count_nonzero(new[pixels_of(inner)]) > MIN_NEW_SHARE * height(box) ** 2:
            return True
        return sum(covered(inner, line.reading.box) for line in self._level_with(box)) < 0.5

    def _read(
        self, sample: GreyFrame, neighbours: Sequence[GreyFrame], quads: Sequence[Quad]
    ) -> list[Reading]:
        """Read the lines that last, and a few of the others. The rest stay unaccounted for."""
        detail, is_page = sample.detail, self._is_page
        readings, lasting, fleeting = [], [], []
        for quad in quads:
            box = box_in(sample.pixels(), quad)
            if cached := self._recent.find(box, detail):
                readings.append(cached)
            elif (all if is_page else any)(_holds_still(box, detail, x.detail) for x in neighbours):
                lasting.append(quad)
            else:
                fleeting.append((box, quad))
                self._seen[pixels_of(box)] = _BLANK_GREY
        fleeting.sort(key=lambda each: -width(each[0]) * height(each[0]))
        if is_page and (len(fleeting) > 2 or not all(_is_short(box) for box, _quad in fleeting)):
            fleeting = []
        if chosen := lasting + [quad for _box, quad in fleeting[:_MAX_FLEETING_LINES]]:
            fresh = read_lines(self._engine, sample.pixels(), chosen)
            readings += [self._recent.add(self._improved(sample, x), detail) for x in fresh]
        for reading in readings:
            self._add(KnownLine.of(reading, detail))
            self._seen[pixels_of(reading.box)] = detail[pixels_of(reading.box)]
        return readings

    def _improved(self, sample: GreyFrame, line: Reading) -> Reading:
        """A line's reading, or a better one from a tighter box if it was doubtful."""
        if line.confidence >= _SURE_CONFIDENCE or not (box := tightened(sample.grey, line.box)):
            return line
        (again,) = read_lines(self._engine, sample.pixels(), [quad_of(box)])
        return replace(again, box=line.box) if again.confidence > line.confidence else line

    def _add(self, line: KnownLine) -> None:
        """Let a line replace the known ones that it covers, unless they were read far better."""
        own = line.reading
        under = [
            known
            for known in self._level_with(own.box)
            if max(
                covered(core(known.reading.box), own.box), covered(core(own.box), known.reading.box)
            )
            > 0.5
        ]
        if _is_found(own) or not any(_is_found(known.reading) for known in under):
            self._known = [*(known for known in self._known if known not in under), line]

    def _level_with(self, box: Box) -> list[KnownLine]:
        """The known lines that share any of a box's rows of pixels."""
        return [x for x in self._known if x.reading.box[1] < box[3] and box[1] < x.reading.box[3]]


def _is_found(line: Reading) -> bool:
    return line.confidence >= _MIN_FOUND_CONFIDENCE and len(line.text) > 1


def _is_worth_keeping(line: Reading) -> bool:
    return True


def _is_short(box: Box) -> bool:
    return width(box) < _MAX_COUNTER_HEIGHTS * height(box)


def _holds_still(box: Box, detail: Picture, other: Picture) -> bool:
    own, later = detail[area := pixels_of(core(box))], other[area]
    return not own.size or not changed(own, later).any() or same_strokes(own, later, digits=False)
