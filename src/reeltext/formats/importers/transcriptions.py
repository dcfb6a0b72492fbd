"""The user's own frame references: all the text of one frame a row."""

from dataclasses import replace
from pathlib import Path

from reeltext.formats import columns
from reeltext.formats.reading import VIDEO_COLUMN, Imported, Reading, by_line, required, tidy
from reeltext.study.manifest import parse_split
from reeltext.study.records import FrameReference
from reeltext.study.sheets import SheetRow, read_rows
from reeltext.study.user_tables.cells import BadCell

_USED = {"video", "time", "reference", "category", "tags", "domain", "split"}


def read(path: Path) -> Reading:
    reading, optional = Reading(), [columns.TIME_COLUMN, columns.TAGS_COLUMN]
    found = read_rows(path, [VIDEO_COLUMN, columns.REFERENCE_COLUMN], optional)
    rows = columns.without_totals(found, reading.notes)
    reading.take(by_line(path, rows), _transcription)
    reading.note_unused(rows, _USED.union(*(columns.numbered(row, "tag") for row in rows)))
    return reading


def frame_reference(
    row: SheetRow, *, video: str, time: str, text: str, category: str | None
) -> FrameReference:
    """A frame reference from the named columns. An empty text is a frame with no text."""
    name, seconds = required(row, video), row.time(time)
    if seconds is None:
        raise BadCell(f"{time}: it is empty. Give the frame's time")
    if row.cells.get(text) is None:
        raise BadCell(f'{text}: it is missing. Give "" for a frame with no text')
    return FrameReference(
        id=f"{seconds:.3f}",
        video_id=name,
        generator="import",
        time=seconds,
        reference=tidy(row.text(text)),
        category=category or None,
    )


def _transcription(row: SheetRow) -> Imported:
    category = tidy(row.text("category"))
    untimed = row.time("time") is None
    timed = replace(row, cells={**row.cells, "time": 0}) if untimed else row
    item = frame_reference(timed, video="video", time="time", text="reference", category=category)
    return Imported(
        item=replace(item, tags=columns.tags_in(row)),
        only_for_a_still=untimed,
        domain=row.text("domain") or None,
        split=row.parse("split", parse_split),
    )
