"""Whether a run would change a table. Finding out downloads, decodes and asks nothing."""

from collections.abc import Iterable

from reeltext.asking.runner import Runner
from reeltext.steps import building, evaluation
from reeltext.steps.fingerprint import Fingerprint, perform
from reeltext.steps.snapshot import Partition, Snapshot
from reeltext.steps.step import Step, Work
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import domains
from reeltext.study.tables import QUESTIONS
from reeltext.tasks.catalog import AnyTask


def is_due(steps: Iterable[Step], snapshot: Snapshot, partition: Partition) -> bool:
    return not all(Fingerprint(step, snapshot, partition).holds() for step in steps)


def needs_building(study: StudyFolder, domain: str) -> bool:
    """A failed download, cut, reading or request is worth trying again; an unreadable file not."""
    return is_due(building.STEPS, _reopened(study), {"domain": domain})


def needs_asking(study: StudyFolder, task: AnyTask, domain: str, model: str) -> bool:
    """Whether an evaluation on all the items, as they stand, could change a table."""
    steps = evaluation.PREDICTIONS[task.name], evaluation.SCORES[task.name]
    return is_due(steps, _reopened(study), {"domain": domain, "model": model})


def is_stale(study: StudyFolder, task: AnyTask, domain: str, model: str) -> bool:
    """Whether what the scores came from has changed. A judge's failure alone does not count."""
    step, partition = evaluation.SCORES[task.name], {"domain": domain, "model": model}
    return not Fingerprint(step, Snapshot(study), partition).holds(if_incomplete=True)


def domains_to_join(study: StudyFolder) -> list[str]:
    """The built domains whose joined videos do not yet follow their questions and settings."""
    if not study.settings.join.minutes:
        return []
    built = (d for d in domains(study) if study.table_file(QUESTIONS, domain=d).exists())
    return [d for d in built if is_due([building.JOINING], _reopened(study), {"domain": d})]


def keep_joined(study: StudyFolder) -> None:
    """Join them, for a command that plans requests and runs no asset."""
    for domain in domains_to_join(study):
        perform(building.JOINING, Work(study, {"domain": domain}, Runner(study)))


def _reopened(study: StudyFolder) -> Snapshot:
    """A new snapshot of the study, whose settings may have changed since it was opened."""
    return Snapshot(StudyFolder(study.root))
