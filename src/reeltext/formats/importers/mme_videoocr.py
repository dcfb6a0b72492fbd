"""MME-VideoOCR's `dataset.json`. A video is `<video_index>.mp4`."""

from dataclasses import replace
from pathlib import Path

from reeltext.formats.options import by_letters, told_apart, with_options
from reeltext.formats.public_set import check_fields, facets
from reeltext.formats.reading import (
    Imported,
    LeftOut,
    Reading,
    answers_in,
    by_line,
    json_rows,
    required,
)
from reeltext.study.records import Question
from reeltext.study.sheets import SheetRow

NAME = "mme-videoocr"
_EXACT_TASKS = {"trajectory_recognition", "scrambled_recognition"}


def read(path: Path) -> Reading:
    rows, reading = json_rows(path), Reading(dataset=NAME)
    check_fields(path, rows, NAME, ["video_index", "question", "answer", "eval_method"])
    reading.take(by_line(path, rows), _question)
    return reading


def _question(row: SheetRow) -> Imported:
    method, answer = required(row, "eval_method"), required(row, "answer")
    if method not in {"containment_match", "multiple_choice"}:
        raise LeftOut(method, "they need a judge that is asked in the makers' own words")
    question = Question(
        id=str(row.line),
        video_id=required(row, "video_index"),
        generator="import",
        tags=facets(row, type="task_type", task="task"),
        question=required(row, "question"),
        answers=(answer,),
        dataset=NAME,
        scoring="exact" if row.text("task") in _EXACT_TASKS else None,
    )
    if method == "multiple_choice":
        options = told_apart(answers_in(row, "option"))
        question = with_options(replace(question, answers=by_letters(answer, options)), options)
    return Imported(item=question, split="test")
