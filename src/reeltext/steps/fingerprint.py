"""A record of what a step's tables were made from, by which a rerun knows that they still hold."""

from contextlib import suppress

from reeltext.files import content_key, write_text
from reeltext.progress import note, working_on
from reeltext.steps.snapshot import Partition, Snapshot
from reeltext.steps.step import Step, Work, table_hashes


def work_key(step: Step, partition: Partition) -> str:
    """The name of a step's files for one partition: its fingerprint and its waiting requests."""
    return content_key(step.name, *partition.values())


class Fingerprint:
    """A hash of a step's inputs and outputs. Create it before the work; save it after.

    So a change in between is seen, and it cannot vouch for a file that was since lost, damaged or
    written by a run that did not end.
    """

    def __init__(self, step: Step, snapshot: Snapshot, partition: Partition) -> None:
        self._step, self._study, self._partition = step, snapshot.study, partition
        self._file = self._study.cache / "stamps" / work_key(step, partition)
        tables = table_hashes(self._study, step.tables_read, partition)
        self._inputs = content_key(step.outside_inputs(snapshot, partition), tables)
        names = step.model_names(self._study.settings, partition)
        self._models = {name: snapshot.model_key(name) for name in names}

    def holds(self, *, if_incomplete: bool = False) -> bool:
        with suppress(FileNotFoundError):
            stored, key = self._file.read_bytes(), self._key().encode()
            if stored == key or (if_incomplete and stored == key + b"?"):
                return not self._step.is_pending(self._study, self._partition)
        return False

    def save(self, *, complete: bool) -> None:
        # Weights that the work itself downloaded had no key before it.
        now = Snapshot(self._study)
        self._models = {name: key or now.model_key(name) for name, key in self._models.items()}
        write_text(self._file, self._key() + ("" if complete else "?"))

    def _key(self) -> str:
        outputs = self._step.outputs(self._study, self._partition)
        return content_key(self._inputs, self._models, outputs)


def perform(step: Step, work: Work, *, force: bool = False) -> None:
    """Run a step, unless its tables hold. Even a forced run finds its costly work cached."""
    fingerprint = Fingerprint(step, Snapshot(work.study), work.partition)
    if force or step.resumes or not fingerprint.holds():
        work.runner.begin(work_key(step, work.partition))
        with working_on(", ".join([step.name, *work.partition.values()])):
            step.run(work)
        fingerprint.save(complete=work.complete)
    else:
        note("Nothing ran, since nothing that it reads has changed. Set `force` to redo it.")
