"""One of VidText's eight files. Each has its own folder of `<video_id>.mp4`, as names repeat.

The files differ in shape, and so do the records within some of them.
"""

from dataclasses import replace
from pathlib import Path
from typing import Any

from reeltext.formats.options import by_letters, parse_options, told_apart, with_options
from reeltext.formats.public_set import check_fields
from reeltext.formats.reading import (
    Imported,
    LeftOut,
    Reading,
    by_line,
    json_rows,
    required,
)
from reeltext.study.records import Question
from reeltext.study.sheets import SheetRow
from reeltext.study.user_tables.cells import BadCell, parse_answers, parse_text

NAME = "vidtext"
_TASKS = {
    "holisticOCR": "holistic ocr",
    "temporalGrounding": "local ocr",
    "TextLocalization": "text localization",
    "spatialReasoning": "spatial reasoning",
    "tempCausalReasoning": "temporal causal reasoning",
}


def read(path: Path) -> Reading:
    rows, reading = json_rows(path), Reading(dataset=NAME)
    check_fields(path, rows, NAME, ["video_id", "question"])
    task = _task_of(rows[0])
    reading.take(by_line(path, rows), lambda row: _question(row, task))
    return reading


def _task_of(first: SheetRow) -> str:
    if "correct_label" in first.cells:
        return "text tracking"
    if "option" in first.cells:
        return "holistic reasoning"
    return _TASKS.get(first.text("type") or first.text("video_type"), "local reasoning")


def _question(row: SheetRow, task: str) -> Imported:
    if task == "text localization":
        raise LeftOut(task, "they are scored by the overlap of two stretches of time")
    question = Question(
        id=f"{task.replace(' ', '-')}-{row.line}",
        video_id=required(row, "video_id"),
        generator="import",
        tags=(f"task:{task}",),
        question=required(row, "question"),
        answers=(),
        dataset=NAME,
    )
    if task == "holistic ocr":
        question = replace(question, answers=(row.text("answer"),))
    elif task == "local ocr":
        lines = " ".join(row.parse("answer", parse_answers))  # Some have none, and score 0.
        question = replace(question, answers=(lines,), scoring="interval")
    else:
        column = next((name for name in ("option", "choices") if name in row.cells), "options")
        options, answer = told_apart(row.parse(column, _options)), row.cells.get("answer")
        letters = answer.get("option_id") if isinstance(answer, dict) else answer
        right = by_letters(parse_text(letters) or row.text("correct_label"), options)
        question = with_options(replace(question, answers=right), options)
    return Imported(item=question, split="test")


def _options(value: object) -> tuple[str, ...]:
    if isinstance(value, list) and all(isinstance(option, dict) for option in value):
        value = {option.get("option_id", option.get("label")): option for option in value}
    if not isinstance(value, dict):
        raise BadCell("they are missing. Download the file again")
    return parse_options({letter: _wording(option) for letter, option in value.items()})


def _wording(option: Any) -> Any:
    """An option as one text. The set gives a text, texts in order, or a text's start and end."""
    if isinstance(option, list):
        return " → ".join(f'"{text.strip()}"' for text in parse_answers(option))
    if isinstance(option, dict) and "start_points" in option:
        return ", ".join(f"{end}={option.get(end)}" for end in ("start_points", "end_points"))
    return option.get("text") if isinstance(option, dict) else option
