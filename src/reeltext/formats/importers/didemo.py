"""DiDeMo's moments, with the captions that VERIFIED rewrote and scored (DiDeMo-FIG)."""

import math
from collections.abc import Iterator
from pathlib import Path

from reeltext.errors import ReeltextError
from reeltext.formats.reading import Imported, Reading, by_line, required
from reeltext.study.records import Moment
from reeltext.study.sheets import SheetRow, read_rows
from reeltext.study.sources import VIDEO_SUFFIXES
from reeltext.study.user_tables.cells import BadCell, parse_text, parse_time

LEAST_SCORE = 3.5
"""A caption must score above this (TextVidBench, Appendix F)."""
_SCORE = "fig_desc_score"
# The files drop a name's extension, and a download may add its own after that one.
_ENDINGS = (".", *sorted(VIDEO_SUFFIXES))


def read(path: Path) -> Reading:
    """Read training moments from a `didemo_fig_<split>.jsonl`, or from a folder of them."""
    rows = [pair for file in _files(path) for pair in _rows(file)]
    kept = [(place, row) for place, row in rows if not _scores_low(row)]
    if rows and not kept:
        raise ReeltextError(f"No caption in {path} scores above {LEAST_SCORE}. Check the file.")
    reading = Reading(dataset="didemo")
    reading.take(kept, _moment)
    clamped = sum(_overruns(row) for place, row in kept if place in reading.rows)
    reading.tallies = {"ends_clamped": clamped, "low_scores_left_out": len(rows) - len(kept)}
    return reading


def _files(path: Path) -> list[Path]:
    files = sorted(filter(Path.is_file, path.glob("[!.]*.jsonl"))) if path.is_dir() else [path]
    if not files:
        raise _not_verified(path)
    return files


def _rows(file: Path) -> Iterator[tuple[str, SheetRow]]:
    rows = read_rows(file)
    if rows and not any(_SCORE in row.cells for row in rows):
        raise _not_verified(file)
    return by_line(file, rows)


def _not_verified(path: Path) -> ReeltextError:
    return ReeltextError(
        f"{path} has no captions scored by VERIFIED. Give didemo_fig_<split>.jsonl from "
        "github.com/hlchen23/VERIFIED; DiDeMo's own annotation files are not needed."
    )


def _score(value: object) -> float:
    try:
        if math.isfinite(score := float(parse_text(value))):
            return score
    except ValueError:
        pass
    raise BadCell("it is not a number. Download the file again")


def _scores_low(row: SheetRow) -> bool:
    """Whether a caption's score is too low. An unreadable score is not, so its row is reported."""
    try:
        return row.parse(_SCORE, _score) <= LEAST_SCORE
    except BadCell:
        return False


def _stretch(value: object) -> tuple[float, float]:
    if isinstance(value, list) and len(value) == 2:
        start, end = map(parse_time, value)
        if start is not None and end is not None and start < end:
            return start, end
    raise BadCell("it is not a start and a later end. Write it as [5, 10]")


def _overruns(row: SheetRow) -> bool:
    return row.parse("time", _stretch)[1] > (row.time("duration") or math.inf)


def _moment(row: SheetRow) -> Imported:
    row.parse(_SCORE, _score)
    (start, end), duration = row.parse("time", _stretch), row.time("duration") or math.inf
    if start >= duration:
        raise BadCell(f"time: it starts at {start:g} s of a {duration:g} s video. Correct it")
    name = required(row, "video")
    moment = Moment(
        id=required(row, "desc_id"),
        video_id=name,
        generator="verified",  # A model wrote these captions, and another scored them.
        description=required(row, "fig_desc"),
        start=start,
        end=min(end, duration),
    )
    others = tuple(name + ending for ending in _ENDINGS)
    return Imported(item=moment, other_video_names=others, split="train")
