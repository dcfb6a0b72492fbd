"""Reading a long video's samples with as little OCR as keeps the text that a viewer could read.

Known lines are followed by their pixels, and only the strokes that they leave unexplained are
candidates for the detector.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial

import cv2
import numpy as np

from reeltext.text.boxes import around, core, covered, height, padded, same_row, width
from reeltext.text.engine import (
    Engine,
    Picture,
    Quad,
    Reading,
    box_in,
    box_of,
    quad_of,
    read_lines,
    slant_of,
)
from reeltext.text.lines import tightened, without_overlaps
from reeltext.text.reading.attention import MIN_NEW_SHARE, Attention
from reeltext.text.reading.change import (
    BLANK_DETAIL,
    Mask,
    changed,
    detail_of,
    inked,
    pixels_of,
    same_strokes,
)
from reeltext.text.reading.following import KnownLine, follow
from reeltext.text.reading.hidden import HiddenLines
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
_MAX_SLANT_DEGREES = 2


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
        self._seen: Picture = np.full(shape, BLANK_DETAIL, np.uint8)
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
        gone = self._follow(detail, touched)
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
        settled = self._attention.settled_by(regions)
        cv2.copyTo(detail, settled.view(np.uint8), self._seen)
        found = self._read(sample, neighbours, quads)
        for reading in found:
            # At a rough look, a paragraph of a page's small text is one illegible line.
            if _is_found(reading) or not self._is_page or settled[pixels_of(reading.box)].all():
                self._add(KnownLine.of(reading, detail))
                self._seen[pixels_of(reading.box)] = detail[pixels_of(reading.box)]
        self._attention.learn(regions, [line.box for line in found if _is_found(line)])
        return bool(regions)

    def _follow(self, detail: Picture, touched: Mask) -> list[KnownLine]:
        """Find the known and the hidden lines in a sample. Returns those that left their place.

        `touched` is corrected for the lines that went and that came back.
        """
        self._known, gone = follow(self._known, detail, touched)
        returned = self._hidden.take_shown(self._known, detail)
        for line in gone:
            if _is_found(line.reading):
                self._hidden.add(line, self._seen)
        for line in gone:
            self._seen[line.area], touched[line.area] = BLANK_DETAIL, True
        for each in returned:
            self._known.append(each.line)
            self._seen[each.area] = each.surroundings
            touched[each.area] = changed(each.surroundings, detail[each.area])
        return gone

    def _regions(
        self, detail: Picture, neighbours: Sequence[GreyFrame], new: Mask, gone: Sequence[KnownLine]
    ) -> list[Region]:
        """Where to detect: among the new strokes, and where they have replaced a legible line."""
        tolerance = (
            np.asarray(cv2.absdiff(detail, np.full_like(detail, BLANK_DETAIL)), np.uint8) >> 2
        )
        alike = [new & (cv2.absdiff(detail, other.detail) < tolerance) for other in neighbours]
        before, after = (alike[0], alike[-1]) if alike else (new, new)
        steady, is_page = before & after, self._is_page
        held = steady if is_page else before | after
        lines = [line.reading.box for line in (*self._known, *gone) if _is_found(line.reading)]
        regions = self._attention.regions(detail, new, held, steady, lines, is_page=is_page)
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
        for quad in without_overlaps([self._with_known_parts(quad) for quad in quads]):
            box = box_in(sample.pixels(), quad)
            if cached := self._recent.find(box, detail):
                readings.append(cached)
            elif (all if is_page else any)(_holds_still(box, detail, x.detail) for x in neighbours):
                lasting.append(quad)
            else:
                fleeting.append((box, quad))
                self._seen[pixels_of(box)] = BLANK_DETAIL
        fleeting.sort(key=lambda each: -width(each[0]) * height(each[0]))
        if is_page and (len(fleeting) > 2 or not all(_is_short(box) for box, _quad in fleeting)):
            fleeting = []
        if chosen := lasting + [quad for _box, quad in fleeting[:_MAX_FLEETING_LINES]]:
            fresh = read_lines(self._engine, sample.pixels(), chosen)
            readings += [self._recent.add(self._improved(sample, x), detail) for x in fresh]
        return readings

    def _with_known_parts(self, quad: Quad) -> Quad:
        """A line, lengthened by the known ones that it runs into: a crop may end in a space."""
        box = box_of(quad)
        parts = [x.box for x in self.lines if _is_found(x) and _runs_into(box, x.box)]
        left, _top, right, _bottom = whole = around([box, *parts])
        is_longer = (
            width(whole) > width(box) + height(box) and abs(slant_of(quad)) < _MAX_SLANT_DEGREES
        )
        return quad_of((left, box[1], right, box[3])) if is_longer else quad

    def _improved(self, sample: GreyFrame, line: Reading) -> Reading:
        """A line's reading, or a better one from a tighter box if it was doubtful."""
        if line.confidence >= _SURE_CONFIDENCE or not (box := tightened(sample.grey, line.box)):
            return line
        (again,) = read_lines(self._engine, sample.pixels(), [quad_of(box)])
        return replace(again, box=line.box) if again.confidence > line.confidence else line

    def _add(self, line: KnownLine) -> None:
        """Let a line replace the known ones that it covers, unless they were read far better."""
        under = list(filter(line.overlaps, self._known))
        if _is_found(line.reading) or not any(_is_found(known.reading) for known in under):
            self._known = [*(known for known in self._known if known not in under), line]

    def _level_with(self, box: Box) -> list[KnownLine]:
        """The known lines that share any of a box's rows of pixels."""
        return [x for x in self._known if x.reading.box[1] < box[3] and box[1] < x.reading.box[3]]


def _is_found(line: Reading) -> bool:
    return line.confidence >= _MIN_FOUND_CONFIDENCE and len(line.text) > 1


def _runs_into(one: Box, other: Box) -> bool:
    """Whether two lines of about one height share a row, and more than a letter of it."""
    small, large = sorted((height(one), height(other)))
    shared = min(one[2], other[2]) - max(one[0], other[0])
    return shared > small and large < 2 * small and same_row(one, other)


def _is_short(box: Box) -> bool:
    return width(box) < _MAX_COUNTER_HEIGHTS * height(box)


def _holds_still(box: Box, detail: Picture, other: Picture) -> bool:
    own, later = detail[area := pixels_of(core(box))], other[area]
    return not own.size or not changed(own, later).any() or same_strokes(own, later, digits=False)
