"""Stored answers: an append-only log for each model and video, a line for each pack."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from reeltext.asking.request import Outcome, View
from reeltext.files import append_record, read_records
from reeltext.models.protocol import UNANSWERED, Answer

_PACK = TypeAdapter(dict[str, Outcome])


class AnswerStore:
    """One model's answers, by request key."""

    def __init__(self, folder: Path, former: Path | None = None) -> None:
        """Answers in the `former` folder are found too, but none is added there."""
        self.folder = folder
        self._former = former
        self._logs: dict[Path, dict[str, Outcome]] = {}

    def get(self, view: View, key: str) -> Outcome | None:
        found = self.in_log(log := log_name(view)).get(key)
        return found or (self._loaded(self._former / log).get(key) if self._former else None)

    def has(self, log: str, key: str) -> bool:
        return key in self.in_log(log)

    def in_log(self, log: str) -> Mapping[str, Outcome]:
        return self._loaded(self.folder / log)

    def add(self, view: View, outcomes: Mapping[str, Outcome]) -> None:
        self.add_to_log(log_name(view), outcomes)

    def add_to_log(self, log: str, outcomes: Mapping[str, Outcome]) -> None:
        """Store a pack whole or not at all. What is unanswered is asked again by the next run."""
        kept = {key: one for key, one in outcomes.items() if one.answer.status not in UNANSWERED}
        if kept:
            append_record(self.folder / log, _PACK.dump_python(kept, mode="json"))
            self._loaded(self.folder / log).update(kept)

    def answers(self) -> Iterator[Answer]:
        for log in self.folder.glob("*.jsonl"):
            yield from (outcome.answer for outcome in self._loaded(log).values())

    def _loaded(self, log: Path) -> dict[str, Outcome]:
        if log not in self._logs:
            self._logs[log] = _read(log)
        return self._logs[log]


def log_name(view: View) -> str:
    """The file that holds the answers about a view's video."""
    return f"{view.video.key if view.video else 'text'}.jsonl"


def cost_of_stored_answers(paid: Path) -> float:
    """The dollars of all the answers in a study's `paid/` folder."""
    logs = paid.glob("*/*.jsonl")
    return sum(outcome.answer.usage.usd for log in logs for outcome in _read(log).values())


def _read(log: Path) -> dict[str, Outcome]:
    """A log's outcomes by key. A damaged line loses its own pack, and no other."""
    outcomes: dict[str, Outcome] = {}
    for pack in read_records(log):
        with suppress(ValidationError):
            outcomes |= _PACK.validate_python(pack)
    return outcomes
