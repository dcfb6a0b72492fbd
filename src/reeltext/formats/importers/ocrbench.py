"""OCRBench's `OCRBench.json`: questions on still images, each at `image_path`."""

from pathlib import Path

from reeltext.formats.public_set import check_fields, facets
from reeltext.formats.reading import Imported, Reading, answers_in, by_line, json_rows, required
from reeltext.study.records import Question
from reeltext.study.sheets import SheetRow

NAME = "ocrbench"


def read(path: Path) -> Reading:
    rows, reading = json_rows(path), Reading(dataset=NAME)
    check_fields(path, rows, NAME, ["image_path", "dataset_name", "id", "question", "answers"])
    reading.take(by_line(path, rows), _question)
    return reading


def _question(row: SheetRow) -> Imported:
    listed = isinstance(row.cells.get("answers"), list)  # A formula may look like a list.
    question = Question(
        id=required(row, "id"),
        video_id=required(row, "image_path"),
        generator="import",
        tags=facets(row, type="type"),
        question=required(row, "question"),
        answers=answers_in(row, "answers") if listed else (required(row, "answers"),),
        dataset=NAME,
        scoring="formula" if row.text("dataset_name") == "HME100k" else None,
    )
    return Imported(item=question, split="test")
