"""Every check, with the asset that shows it. The UI and `reeltext check` both read this list."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Literal

from reeltext.checks import scores as score_checks
from reeltext.checks import tables as table_checks
from reeltext.errors import ReeltextError
from reeltext.evaluation.choices import built_domains
from reeltext.study.folder import StudyFolder
from reeltext.tasks.catalog import TASKS

Check = Callable[..., list[str]]

CHECKS: dict[str, tuple[Check, ...]] = {
    "videos": (table_checks.all_readable,),
    "questions": (table_checks.evidence_inside_video, table_checks.answer_not_in_question),
    **{task.predictions.name: (score_checks.no_errors,) for task in TASKS.values()},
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
_WARNINGS = {table_checks.all_readable, score_checks.no_errors}
"""A study goes on without a bad video, and coverage says how many errors are too many."""


@dataclass(frozen=True)
class Verdict:
    asset: str
    check: str
    partition: str | None
    state: Literal["passed", "warned", "failed", "skipped"]
    problems: list[str]


def only_warns(check: Check) -> bool:
    return check in _WARNINGS


def problems_of(check: Check, *arguments: object) -> list[str]:
    """A table that a check cannot read is a problem found, and stops no other check."""
    try:
        return check(*arguments)
    except ReeltextError as error:
        return [str(error)]


def audit(study: StudyFolder) -> list[Verdict]:
    """Run every check on the tables as they stand. It builds and asks nothing."""
    listed = built_domains(study, None)
    return [
        _verdict(study, asset, check, partition, arguments)
        for asset, own in CHECKS.items()
        for partition, arguments in _partitions(study, asset, listed)
        for check in own
    ]


def _verdict(
    study: StudyFolder,
    asset: str,
    check: Check,
    partition: str | None,
    arguments: tuple[object, ...],
) -> Verdict:
    verdict = partial(Verdict, asset, check.__name__, partition)
    if check is score_checks.no_significant_drop and not score_checks.has_baseline(study):
        return verdict("skipped", ["nothing is pinned; see `reeltext check --pin`"])
    problems = problems_of(check, study, *arguments)
    return verdict(
        "passed" if not problems else "warned" if only_warns(check) else "failed", problems
    )


def _partitions(
    study: StudyFolder, asset: str, listed: list[str]
) -> Iterator[tuple[str | None, tuple[object, ...]]]:
    task = next((task for task in TASKS.values() if task.predictions.name == asset), None)
    if task:
        for domain in listed:
            for model in study.registry.registered():
                if study.table_file(task.predictions, domain=domain, model=model).exists():
                    yield f"{domain}|{model}", (task, domain, model)
    elif asset in {"videos", "questions"}:
        yield from ((domain, (domain,)) for domain in listed)
    else:
        yield None, ()
