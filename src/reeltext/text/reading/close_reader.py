"""Reading frame after frame, with work only where the picture has changed."""

from collections.abc import Iterable, Sequence

import numpy as np

from reeltext.text.boxes import core, covered, height, same_row, width
from reeltext.text.engine import (
    Band,
    Engine,
    Picture,
    Quad,
    Reading,
    box_in,
    box_of,
    quad_of,
    read_lines,
)
from reeltext.text.lines import two_rows, without_overlaps
from reeltext.text.reading.change import (
    Mask,
    bands_around,
    changed,
    detail_of,
    inked,
    pixels_of,
    resembles,
)
from reeltext.text.reading.recent import RecentLines
from reeltext.text.span import Box

_MAX_COUNTER_CHARACTERS, _MIN_COUNTER_CONFIDENCE = 8, 0.8
_MIN_WORD_CONFIDENCE = 0.93
_MAX_HEIGHT_RATIO = 1.7
"""A box that is this many times as tall as a line is a blur, or several lines."""


class CloseReader:
    """Reads a video's frames in order, and keeps the lines that have not changed since the last.

    A line outlasts a changing background and a lapse of the detector.
    """

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._shrunken_rows: Mask = np.zeros(0, np.bool_)
        """The rows that were last looked at on a shrunken frame."""
        self._recent = RecentLines()
        self.lines: list[Reading] = []
        """Illegible lines too, so that they are not tried again."""
        self._seen: Picture = np.empty((0, 0, 3), np.uint8)
        """Each pixel's detail when it was last read, so that a slow fade adds up to a change."""

    @property
    def readings(self) -> list[Reading]:
        """The legible lines of the latest frame."""
        return [line for line in self.lines if line.text]

    @property
    def may_lack_small_text(self) -> bool:
        """Whether small text may have been missed, which is looked for once the picture rests."""
        return bool(self._shrunken_rows.any())

    def advance(self, frame: Picture, pixels: int | None = None) -> bool:
        """Take the next frame, and `pixels` for the detector. Returns whether any was read."""
        detail = detail_of(frame)
        if detail.shape == self._seen.shape:
            mask = changed(self._seen, detail)
        else:
            self.lines, self._seen = [], detail
            mask = np.ones(frame.shape[:2], np.bool_)
            self._shrunken_rows = np.zeros(len(frame), np.bool_)

        def is_touched(box: Box) -> bool:
            return bool(mask[pixels_of(core(box))].any())

        changed_rows = np.asarray(mask.any(axis=1))
        rows = self._due_rows(detail, mask, pixels)
        if not (rows.any() or changed_rows.any()):
            return False
        bands, quads = self._detect(frame, rows, pixels)
        unchanged = [line for line in self.lines if not is_touched(line.box)]
        touched = [_without_tail(quad, unchanged) for quad in quads if is_touched(box_of(quad))]
        boxes = [box_of(quad) for quad in touched]
        kept = [line for line in unchanged if not _is_under(line.box, self._rivals(line, boxes))]
        # What is left of a line that changed, or one that the detector missed before.
        kept_boxes = [line.box for line in kept]
        uncovered = [
            quad
            for quad in quads
            if not is_touched(box_of(quad)) and not _is_under(box_of(quad), kept_boxes)
        ]
        lines = kept + self._read(frame, detail, touched + uncovered)
        lines = [row for line in lines for row in self._in_rows(frame, detail, line, kept)]
        self.lines = self._with_lost(frame, detail, lines)
        self._remember(detail, bands, changed_rows & ~rows, kept_boxes)
        return True

    def _due_rows(self, detail: Picture, mask: Mask, pixels: int | None) -> Mask:
        """The rows with new strokes or a changed line; at rest, also those seen only shrunken."""
        strokes = inked(detail)
        rows = np.asarray((mask & strokes).any(axis=1))
        for area in (pixels_of(core(line.box)) for line in self.lines):
            rows[area[0]] |= bool(mask[area].any() and strokes[area].any())
        if pixels:
            self._shrunken_rows |= rows
        else:
            rows |= self._shrunken_rows & strokes.any(axis=1)
            self._shrunken_rows[:] = False
        return rows

    def _detect(
        self, frame: Picture, rows: Mask, pixels: int | None
    ) -> tuple[list[Band], list[Quad]]:
        """The whole lines on the rows that changed."""
        known = [line.box for line in self.lines if rows[pixels_of(core(line.box))[0]].any()]
        bands = bands_around(rows, known)
        needed = rows.copy()
        for box in known:
            needed[pixels_of(core(box))[0]] = True
        quads = [
            quad
            for quad in self._engine.detect(frame, bands, pixels)
            if needed[pixels_of(core(box_of(quad)))[0]].any()
        ]
        cuts = {edge for band in bands for edge in band} - {0, len(frame)}
        if any(abs(y - cut) <= 1 for quad in quads for y in box_of(quad)[1::2] for cut in cuts):
            # A line runs out of its band, so it may be taller than it looks.
            bands = [(0, len(frame))]
            quads = self._engine.detect(frame, bands, pixels)
        return bands, without_overlaps(quads)

    def _read(self, frame: Picture, detail: Picture, quads: Sequence[Quad]) -> list[Reading]:
        known = [self._recent.find(box_in(frame, quad), detail) for quad in quads]
        unknown = [quad for quad, reading in zip(quads, known, strict=True) if reading is None]
        fresh = read_lines(self._engine, frame, unknown)
        return [*filter(None, known), *(self._recent.add(reading, detail) for reading in fresh)]

    def _rivals(self, line: Reading, boxes: Sequence[Box]) -> Sequence[Box]:
        """The boxes that may take a line's place."""
        if not _is_sure(line):
            return boxes
        return [box for box in boxes if height(box) < _MAX_HEIGHT_RATIO * height(line.box)]

    def _in_rows(
        self, frame: Picture, detail: Picture, line: Reading, kept: Sequence[Reading]
    ) -> list[Reading]:
        """The line, or its two rows where the detector took two tight ones for one."""
        halves = [] if line in kept else two_rows(detail, line)
        new = [box for box in halves if not _is_under(box, [each.box for each in kept])]
        rows = self._read(frame, detail, [quad_of(box) for box in new])
        sure = [row for row in rows if _is_sure(row) or _is_counter(row)]
        needed = 1 if line.confidence < _MIN_COUNTER_CONFIDENCE else 2
        return sure if len(sure) + len(halves) - len(new) >= needed else [line]

    def _with_lost(self, frame: Picture, detail: Picture, found: list[Reading]) -> list[Reading]:
        """Read again where a counter or a word was, if the detector now misses some of it."""
        for old in self.lines:
            is_kept = _is_counter if _is_counter(old) else _is_sure
            if not is_kept(old):
                continue
            there = [line for line in found if covered(core(old.box), line.box) > 0.1]
            # The next line's padding may reach into it.
            row = [x for x in there if same_row(old.box, x.box) and self._rivals(old, [x.box])]
            doubtful = [line for line in row if line.confidence < _MIN_COUNTER_CONFIDENCE]
            there = [line for line in row if line not in doubtful]
            boxes = [line.box for line in there]
            if _is_under(old.box, boxes) or not all(_is_under(box, [old.box]) for box in boxes):
                continue
            area = pixels_of(core(old.box))
            if is_kept is _is_sure and not resembles(self._seen[area], detail[area]):
                continue
            if not (detail[area].size and inked(detail[area]).any()):
                continue
            (new,) = self._read(frame, detail, [quad_of(old.box)])
            if is_kept(new) and len(new.text) > sum(len(line.text) for line in there):
                found = [line for line in found if line not in there + doubtful] + [new]
        return found

    def _remember(
        self, detail: Picture, bands: Iterable[Band], blank: Mask, kept: Iterable[Box]
    ) -> None:
        """Note the bands that were read and the rows that were wiped, but for the kept lines."""
        unread = [(area := pixels_of(core(box)), self._seen[area].copy()) for box in kept]
        for top, bottom in bands:
            self._seen[top:bottom] = detail[top:bottom]
        self._seen[blank] = detail[blank]
        for area, look in unread:
            self._seen[area] = look


def _without_tail(quad: Quad, unchanged: Iterable[Reading]) -> Quad:
    """Stop a line short of a long, unchanged one to its right, as in a status bar.

    Text is typed at a line's end, so the detector has merely run the two together.
    """
    box = box_of(quad)
    for line in unchanged:
        before, after = line.box[0] - box[0], box[2] - line.box[2]
        ends_it = covered(core(line.box), box) > 0.9 and after < height(box) < before / 2
        if ends_it and width(line.box) > 8 * height(box):
            return quad_of((box[0], box[1], line.box[0], box[3]))
    return quad


def _is_counter(line: Reading) -> bool:
    return (
        len(line.text) <= _MAX_COUNTER_CHARACTERS
        and any(map(str.isdecimal, line.text))
        and line.confidence >= _MIN_COUNTER_CONFIDENCE
    )


def _is_sure(line: Reading) -> bool:
    return len(line.text) > 2 and line.confidence >= _MIN_WORD_CONFIDENCE


def _is_under(box: Box, others: Iterable[Box]) -> bool:
    return sum(covered(core(box), other) for other in others) > 0.6
