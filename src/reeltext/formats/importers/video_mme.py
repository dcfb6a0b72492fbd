"""Video-MME's `test-00000-of-00001.parquet`, without subtitles. A video is `<videoID>.mp4`."""

from pathlib import Path

from reeltext.formats.options import by_letters, parse_options, told_apart, with_options
from reeltext.formats.public_set import check_fields, facets
from reeltext.formats.reading import Imported, Reading, by_line, required
from reeltext.study.records import Question
from reeltext.study.sheets import SheetRow, read_rows

NAME = "video-mme"


def read(path: Path) -> Reading:
    rows, reading = read_rows(path), Reading(dataset=NAME)
    check_fields(path, rows, NAME, ["videoID", "question_id", "question", "options", "answer"])
    reading.take(by_line(path, rows), _question)
    return reading


def _question(row: SheetRow) -> Imported:
    options = told_apart(row.parse("options", parse_options))
    question = Question(
        id=required(row, "question_id"),
        video_id=required(row, "videoid"),
        generator="import",
        tags=facets(row, duration="duration", topic="domain", task="task_type"),
        question=required(row, "question"),
        answers=by_letters(required(row, "answer"), options),
        dataset=NAME,
    )
    return Imported(item=with_options(question, options), split="test")
