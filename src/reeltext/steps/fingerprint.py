"""A record of what a step's files were made from, by which a rerun knows that they still hold."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path

import polars as pl

from reeltext.asking.request import Ask, Outcome, Request
from reeltext.errors import ReeltextError
from reeltext.files import content_key, hashes, write_text
from reeltext.models.spec import LocalSpec
from reeltext.study.folder import StudyFolder

_release = cache(lambda: version("reeltext"))


class Fingerprint:
    """Take it before the work and `put` it after, so that a change in between is seen.

    It takes in the outputs' bytes too, so it cannot vouch for a file that was since lost, damaged
    or written by a run that did not end.
    """

    def __init__(
        self,
        study: StudyFolder,
        name: Sequence[str],
        inputs: object,
        outputs: Sequence[Path],
        models: Iterable[str | None] = (),
    ) -> None:
        self._study = study
        self._file = study.cache / "stamps" / content_key(*name)
        self._inputs = content_key(_release(), inputs)
        self._outputs = outputs
        self._models = {model: _model_key(study, model) for model in models if model}
        self.complete = True
        """Whether the work left nothing that is worth trying again."""

    def holds(self, *, if_incomplete: bool = False) -> bool:
        with suppress(FileNotFoundError):
            stored, key = self._file.read_bytes(), self._key().encode()
            return stored == key or (if_incomplete and stored == key + b"?")
        return False

    def put(self) -> None:
        # Weights that the work itself downloaded had no key before it.
        self._models = {m: key or _model_key(self._study, m) for m, key in self._models.items()}
        write_text(self._file, self._key() + ("" if self.complete else "?"))

    def put_on(self, written: pl.DataFrame) -> pl.DataFrame:
        """`put`, once the step's last table is written."""
        self.put()
        return written

    def watching(self, ask: Ask) -> Ask:
        """The same `ask`, but a request that fails leaves the work incomplete."""

        def watched(model: str, requests: Sequence[Request], label: str) -> list[Outcome]:
            before, self.complete = self.complete, False
            outcomes = ask(model, requests, label)
            self.complete = before and all(each.answer.status != "error" for each in outcomes)
            return outcomes

        return watched

    def _key(self) -> str:
        return content_key(self._inputs, self._models, hashes(self._outputs))


def _model_key(study: StudyFolder, name: str) -> str | None:
    """Changes with a model's file, weights and adapter. None where they are not at hand."""
    with suppress(ReeltextError):
        entry = study.registry.find(name)
        # A judge that no item needs is never downloaded.
        if not (isinstance(entry.spec, LocalSpec) and entry.lacks() == "not downloaded yet"):
            return content_key(entry.spec.model_dump(mode="json"), entry.fingerprint())
    return None
