"""The user's own questions, one a row: open ones, and those with options."""

from pathlib import Path

from reeltext.files import content_key
from reeltext.formats import columns
from reeltext.formats.options import OPTIONS_COLUMN, options_in, was_split_at_commas, with_options
from reeltext.formats.reading import VIDEO_COLUMN, Imported, Reading, by_line, required, tidy
from reeltext.study.manifest import parse_split
from reeltext.study.records import Question
from reeltext.study.sheets import SheetRow, read_rows
from reeltext.study.user_tables.cells import BadCell

_OPTIONAL = [columns.ID_COLUMN, columns.TIME_COLUMN, columns.TAGS_COLUMN, OPTIONS_COLUMN]
_USED = {"video", "question", "answers", "id", "time", "start", "end", "grounding_question"}
_USED |= {"tags", "options", "domain", "split"}


def read(path: Path) -> Reading:
    reading = Reading()
    found = read_rows(path, [VIDEO_COLUMN, "question", columns.ANSWERS_COLUMN], _OPTIONAL)
    rows = columns.without_totals(found, reading.notes)
    reading.take(by_line(path, rows), _question)
    reading.note_unused(rows, _USED | columns.further_columns(rows))
    if empty := sum(row.item.doubt is not None for row in reading.rows.values()):
        reading.notes.append(f"{empty} of the questions have an empty answer.")
    if split := sum(map(was_split_at_commas, rows)):
        reading.notes.append(
            f"The options of {split} questions were split at commas. "
            "If an option holds a comma, put | between them."
        )
    return reading


def _question(row: SheetRow) -> Imported:
    video, text, options = required(row, "video"), required(row, "question"), options_in(row)
    answers = columns.answers_of(row, options)
    time, start, end = (row.time(column) for column in ("time", "start", "end"))
    given = [moment for moment in (start, time, end) if moment is not None]
    if given != sorted(given):
        raise BadCell("start, time and end are out of order. Correct them")
    twin, time = tidy(row.text("grounding_question")), start if time is None else time
    if twin and start is None:
        raise BadCell("start: a grounding question needs it. Give the time when the text appears")
    if twin and options:
        raise BadCell("grounding_question: a row with options has none. Give it a row without")
    question = Question(
        id=row.text("id") or content_key(text, time, *sorted(options))[:8],
        video_id=video,
        generator="import",
        doubt=None if any(answers) else "its answer is empty",
        tags=columns.tags_in(row),
        question=text,
        answers=answers,
        time=time,
        start=start,
        end=end,
        grounding_question=twin or None,
    )
    return Imported(
        item=with_options(question, options) if options else question,
        domain=row.text("domain") or None,
        split=row.parse("split", parse_split),
    )
