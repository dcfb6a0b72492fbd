"""The shape that public video question sets share: JSON records that differ in their names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from reeltext.errors import ReeltextError
from reeltext.formats.reading import Imported, Reading, answers_in, by_line, json_rows, required
from reeltext.study.records import Question
from reeltext.study.sheets import SheetRow, column_name
from reeltext.study.tags import parse_tags

_FOR_TRAINING = re.compile(r"(?i)train|t2_?extra")  # M4-ViteVQA's `t2extra` is for adaptation.


@dataclass(frozen=True, kw_only=True)
class PublicSet:
    """A set's name, and its own names for the fields. None of these sets gives evidence times."""

    name: str
    question_id: str
    video: str
    answers: str
    split: str | None = None
    """Where there is no such field, the file's name tells."""

    def read(self, path: Path) -> Reading:
        rows = json_rows(path)
        check_fields(
            path, rows, self.name, [self.question_id, self.video, "question", self.answers]
        )
        reading = Reading(dataset=self.name)
        reading.take(by_line(path, rows), lambda row: self._question(row, path))
        return reading

    def _question(self, row: SheetRow, path: Path) -> Imported:
        question = Question(
            id=required(row, column_name(self.question_id)),
            video_id=required(row, self.video),
            generator="import",
            question=required(row, "question"),
            answers=answers_in(row, self.answers),
            dataset=self.name,
        )
        # Papers report on the validation sets too, and leaderboards use only `test`.
        part = (self.split and row.text(self.split)) or path.stem
        return Imported(item=question, split="train" if _FOR_TRAINING.search(part) else "test")


def check_fields(path: Path, rows: Sequence[SheetRow], dataset: str, names: Sequence[str]) -> None:
    for name in names:
        if not any(column_name(name) in row.cells for row in rows):
            raise ReeltextError(
                f"No record of {path} has the field {name}, which {dataset} files have. "
                "Check the format's name, and that this split comes with its answers."
            )


def facets(row: SheetRow, **columns: str) -> tuple[str, ...]:
    """Tags such as `task:counting problem`, from the column that is named for each prefix."""
    cells = {prefix: re.sub("[,;|#]", " ", row.text(name)) for prefix, name in columns.items()}
    return parse_tags([f"{prefix}:{cell}" for prefix, cell in cells.items() if cell.strip()])
