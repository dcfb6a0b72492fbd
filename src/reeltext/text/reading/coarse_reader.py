"""Reading a long video's samples with as little OCR as keeps the text that a viewer could read.

Known lines are followed by their pixels. Of the strokes that they leave unexplained, those that
hold still are read at once, and those that keep moving only every few samples.
"""

import math
from collections.abc import Sequence
from functools import cached_property

import cv2
import numpy as np

from reeltext.text.boxes import around, core, covered, height, padded, width
from reeltext.text.engine import Engine, Picture, Quad, Reading, box_in, read_lines
from reeltext.text.reading.change import Mask, changed, detail_of, inked, pixels_of, same_strokes
from reeltext.text.reading.following import KnownLine, follow
from reeltext.text.reading.recent import RecentLines
from reeltext.text.reading.regions import Grid, Region, detect_in, merged
from reeltext.text.span import Box
from reeltext.video.lazy_frames import LazyFrame

_FINE_PIXELS, _ROUGH_PIXELS = 920_000, 230_000
"""What the detector would be given of a whole frame: for small text, and for any other."""
_MAX_ENLARGEMENT = 1.6
_LEGIBLE_HEIGHT_PIXELS = 18
_MIN_NEW_SHARE = 0.04
"""Of a cell's pixels. Fewer new strokes are a codec's noise."""
_MIN_UPRIGHT_LEVELS, _MIN_TEXT_SHARE = 14, 0.12
"""Small text has upright strokes of this contrast, on this share of the pixels of a few cells."""
_SWEEP_SAMPLES, _IDLE_SWEEP_SAMPLES = 2, 3
"""Moving strokes are looked at every so many samples: after a find, and while nothing shows."""
_MAX_FLEETING_LINES = 4
"""Nobody reads more lines than this that are gone within half a sample."""
_MIN_FOUND_CONFIDENCE = 0.85
_BLANK = 128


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
        self._engine, self._grid, self._recent = engine, Grid(shape), RecentLines()
        self._known: list[KnownLine] = []
        self._seen: Picture = np.full(shape, _BLANK, np.uint8)
        """Each pixel's detail when it was last accounted for, so that a slow fade adds up."""
        self._fine = min(_MAX_ENLARGEMENT, math.sqrt(_FINE_PIXELS / self._seen.size))
        self._rough = min(self._fine, math.sqrt(_ROUGH_PIXELS / self._seen.size))
        self._until_sweep = 0
        self._unfinished: list[Box] = []
        """Where lines were passed over in the last sample, as they were still changing."""
        self.is_behind = True
        """Whether strokes are left that a later sample must look at, even if it is the same."""

    @property
    def lines(self) -> list[Reading]:
        """The lines of the latest sample, with the illegible ones."""
        return [line.reading for line in self._known]

    def advance(self, sample: GreyFrame, neighbours: Sequence[GreyFrame]) -> bool:
        """Take a sample, with the frames just before and after it. Returns whether OCR ran."""
        detail = sample.detail
        touched = changed(self._seen, detail)
        self._known, gone = follow(self._known, detail, touched)
        for line in gone:
            self._seen[line.area], touched[line.area] = _BLANK, True
        new = touched & inked(detail)
        for line in self._known:
            new[pixels_of(line.reading.box)] = False
        np.copyto(self._seen, detail, where=touched & ~new)
        self._until_sweep -= 1
        places = [line.reading.box for line in gone if _is_found(line.reading)] + self._unfinished
        self._unfinished = []
        due = self._grid.shares(new) > _MIN_NEW_SHARE
        self.is_behind = bool(due.any())
        if not self.is_behind:
            return False
        is_sweep = self._until_sweep <= 0
        regions = self._regions(sample, neighbours, new, due, places, is_sweep=is_sweep)
        quads = detect_in(self._engine, sample.pixels(), regions) if regions else []
        for area in (pixels_of(region.box) for region in regions):
            self._seen[area] = detail[area]
        found = self._read(sample, neighbours, self._unexplained(sample, quads, new))
        if is_sweep:
            self._until_sweep = _SWEEP_SAMPLES if found else _IDLE_SWEEP_SAMPLES
        return bool(regions)

    def _regions(
        self,
        sample: GreyFrame,
        neighbours: Sequence[GreyFrame],
        new: Mask,
        due: Mask,
        places: Sequence[Box],
        *,
        is_sweep: bool,
    ) -> list[Region]:
        """Where to detect: new strokes that hold still, `places`, and in a sweep any new ones."""
        detail, grid = sample.detail, self._grid
        contrast = cv2.absdiff(detail, _BLANK)  # type: ignore[call-overload]
        drifts = [cv2.absdiff(detail, other.detail) for other in neighbours] or [contrast * 0]
        held = new & (np.minimum.reduce(drifts) < contrast // 4)
        steady = new & (np.maximum.reduce(drifts) < contrast // 4)
        upright = cv2.absdiff(detail, np.roll(detail, 2, axis=1)) > _MIN_UPRIGHT_LEVELS
        text, loose = (cv2.blur(grid.shares(upright & x), (3, 1)) for x in (held, new & ~held))
        is_text = (text > _MIN_TEXT_SHARE) & (text > loose)
        calm, every = (cv2.blur(grid.shares(x), (5, 3)) for x in (steady, new))
        others = due if is_sweep else due & (calm > 0.8 * every)
        regions = [
            *(Region(box, self._fine) for box in grid.boxes(is_text)),
            *(Region(box, self._rough) for box in grid.boxes(others & ~is_text)),
            *(
                self._region_of(box)
                for box in places
                if new[pixels_of(box)].mean() > _MIN_NEW_SHARE
            ),
        ]
        return merged(map(self._with_known_lines, regions))

    def _region_of(self, line: Box) -> Region:
        scale = self._rough if height(line) * self._rough >= _LEGIBLE_HEIGHT_PIXELS else self._fine
        return Region(padded(line, 2 * height(line), height(line) / 2), scale)

    def _with_known_lines(self, region: Region) -> Region:
        """The region, widened to hold the lines on its rows that new strokes may continue."""
        boxes = (line.reading.box for line in self._known if line.reading.text)
        met = [
            padded(box, height(box), 0)
            for box in boxes
            if covered(box, region.box) > 0 and region.box[1] < box[1] and box[3] < region.box[3]
        ]
        return Region(around([region.box, *met]), region.scale)

    def _unexplained(self, sample: GreyFrame, quads: Sequence[Quad], new: Mask) -> list[Quad]:
        """The detected lines that are not known ones: they have new strokes, or are elsewhere."""

        def is_new(box: Box) -> bool:
            if np.count_nonzero(new[pixels_of(core(box))]) > _MIN_NEW_SHARE * height(box) ** 2:
                return True
            return sum(covered(core(box), line.reading.box) for line in self._known) < 0.5

        boxes = ((quad, box_in(sample.pixels(), quad)) for quad in quads)
        return [quad for quad, box in boxes if width(box) and height(box) and is_new(box)]

    def _read(self, sample: GreyFrame, neighbours: Sequence[GreyFrame], quads: list[Quad]) -> bool:
        """Add the lines to the known ones. Returns whether OCR found a legible one."""
        if not quads:
            return False
        frame, detail = sample.pixels(), sample.detail
        readings, lasting, fleeting = [], [], []
        for quad in quads:
            box = box_in(frame, quad)
            if cached := self._recent.find(box, detail):
                readings.append(cached)
            elif any(_holds_still(box, detail, other.detail) for other in neighbours):
                lasting.append(quad)
            else:
                fleeting.append(quad)
        fleeting.sort(key=lambda quad: -_area(box_in(frame, quad)))
        for box in (box_in(frame, quad) for quad in fleeting[_MAX_FLEETING_LINES:]):
            self._seen[pixels_of(box)] = _BLANK
        fresh = read_lines(self._engine, frame, lasting + fleeting[:_MAX_FLEETING_LINES])
        readings += [self._recent.add(reading, detail) for reading in fresh]
        for reading in readings:
            self._add(KnownLine.of(reading, detail))
        return any(map(_is_found, fresh))

    def _add(self, line: KnownLine) -> None:
        """Let a line replace the known ones that it covers, unless they were read far better."""
        own = line.reading
        under = [
            known
            for known in self._known
            if max(
                covered(core(known.reading.box), own.box), covered(core(own.box), known.reading.box)
            )
            > 0.5
        ]
        if _is_found(own) or not any(_is_found(known.reading) for known in under):
            self._known = [*(known for known in self._known if known not in under), line]


def _is_found(line: Reading) -> bool:
    return line.confidence >= _MIN_FOUND_CONFIDENCE and len(line.text) > 1


def _area(box: Box) -> float:
    return width(box) * height(box)


def _holds_still(box: Box, detail: Picture, other: Picture) -> bool:
    own, later = detail[area := pixels_of(core(box))], other[area]
    return not own.size or not changed(own, later).any() or same_strokes(own, later, digits=False)
