"""Every check, with the asset that shows it. The UI and `reeltext check` both read this list."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any, Literal

from reeltext.checks import scores as score_checks
from reeltext.checks import sources as source_checks
from reeltext.checks import tables as table_checks
from reeltext.errors import ReeltextError
from reeltext.evaluation.choices import built_domains
from reeltext.steps.snapshot import Partition
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import domains
from reeltext.study.tables import QUESTIONS, VIDEOS, Table
from reeltext.tasks.catalog import TASKS

Check = Callable[..., list[str]]

_PREDICTED = {task.predictions.name: task for task in TASKS.values()}
CHECKS: dict[str, tuple[Check, ...]] = {
    "manifest": (source_checks.lists_videos, source_checks.imports_load),
    "model_files": (
        source_checks.models_load,
        source_checks.automation_may_pay,
        source_checks.no_requests_waiting,
    ),
    "videos": (table_checks.all_readable,),
    "questions": (
        table_checks.evidence_inside_video,
        table_checks.answer_not_in_question,
        table_checks.every_video_has_questions,
    ),
    **dict.fromkeys(_PREDICTED, (score_checks.no_errors,)),
    "instruction_set": (table_checks.no_train_test_overlap,),
    "leaderboard": (
        table_checks.schemas_hold,
        score_checks.enough_coverage,
        score_checks.few_unparsed,
        score_checks.few_refusals,
        score_checks.few_cut_off,
        score_checks.no_significant_drop,
    ),
}
_WARNINGS = {
    table_checks.all_readable,
    table_checks.every_video_has_questions,
    score_checks.no_errors,
    source_checks.automation_may_pay,
    source_checks.no_requests_waiting,
}
"""The checks that only warn, since a study can go on without a bad video or a failed request."""


@dataclass(frozen=True)
class Verdict:
    """One check's result on one partition."""

    asset: str
    check: str
    partition: str | None
    state: Literal["passed", "warned", "failed", "skipped"]
    problems: list[str]


def audit(study: StudyFolder) -> list[Verdict]:
    """Run every check on the tables as they stand. It builds and asks nothing."""
    built_domains(study, None)  # Raises if one is not, which would otherwise pass unchecked.
    only_for_the_ui = source_checks.automation_may_pay.__name__
    return [verdict for verdict in every_verdict(study) if verdict.check != only_for_the_ui]


def every_verdict(study: StudyFolder) -> Iterator[Verdict]:
    """Each check's verdict on each partition that has a table."""
    for asset in CHECKS:
        for partition in _partitions(study, asset, domains(study)):
            yield from verdicts_on(study, asset, partition)


def verdicts_on(study: StudyFolder, asset: str, partition: Partition) -> Iterator[Verdict]:
    """A table that a check cannot read is a problem found, and stops no other check."""
    task = [_PREDICTED[asset]] if asset in _PREDICTED else []
    for check in CHECKS.get(asset, ()):
        verdict = partial(Verdict, asset, check.__name__, "|".join(partition.values()) or None)
        if check is score_checks.no_significant_drop and not score_checks.has_baseline(study):
            yield verdict("skipped", ["nothing is pinned; see `reeltext check --pin`"])
            continue
        try:
            problems = check(study, *task, *partition.values())
        except ReeltextError as error:
            problems = [str(error)]
        yield verdict(
            "passed" if not problems else "warned" if check in _WARNINGS else "failed", problems
        )


def _partitions(study: StudyFolder, asset: str, listed: list[str]) -> Iterator[Partition]:
    if task := _PREDICTED.get(asset):
        for domain, model in product(listed, study.registry.registered()):
            if study.table_file(task.predictions, domain=domain, model=model).exists():
                yield {"domain": domain, "model": model}
    elif asset in {VIDEOS.name, QUESTIONS.name}:
        table: Table[Any] = VIDEOS if asset == VIDEOS.name else QUESTIONS
        yield from ({"domain": d} for d in listed if study.table_file(table, domain=d).exists())
    else:
        yield {}
