"""Turns the names that a user gave into parts of a study."""

from collections.abc import Sequence

from reeltext.errors import ReeltextError
from reeltext.evaluation.baselines import FREE_ROWS
from reeltext.models.naming import at_address
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import domains
from reeltext.study.tables import QUESTIONS
from reeltext.tasks.catalog import TASKS, AnyTask


def chosen_tasks(names: Sequence[str] | None) -> list[AnyTask]:
    return [TASKS[name] for name in among("task", names, list(TASKS))]


def chosen_domains(study: StudyFolder, names: Sequence[str] | None) -> list[str]:
    if not (known := domains(study)):
        raise ReeltextError("The study has no videos. Add some with `reeltext add`.")
    return among("domain", names, known)


def built_domains(study: StudyFolder, names: Sequence[str] | None) -> list[str]:
    chosen = chosen_domains(study, names)
    for domain in chosen:
        if not study.table_file(QUESTIONS, domain=domain).exists():
            raise ReeltextError(f"The domain {domain} is not built. Run `reeltext build` first.")
    return chosen


def chosen_models(study: StudyFolder, names: Sequence[str] | None) -> list[str]:
    chosen = list(dict.fromkeys(names or study.registry.registered()))
    if not chosen:
        raise ReeltextError(
            "No model is registered. Name one with --model, such as openai/gpt-4o or smolvlm2-256m."
        )
    # A reference row needs no asking: it comes with every leaderboard.
    free = FREE_ROWS.keys() - study.registry.registered()
    return list(dict.fromkeys(study.registry.find(n).name for n in chosen if n not in free))


def evaluation_scope(
    study: StudyFolder,
    models: Sequence[str] | None,
    tasks: Sequence[str] | None,
    domains: Sequence[str] | None,
    base_url: str | None = None,
) -> tuple[list[str], list[AnyTask], list[str]]:
    named = at_address(list(models or ()), base_url)
    return chosen_models(study, named), chosen_tasks(tasks), built_domains(study, domains)


def among(kind: str, names: Sequence[str] | None, known: list[str]) -> list[str]:
    for name in names or ():
        if name not in known:
            raise ReeltextError(f"No {kind} is named {name!r}. Choose from {', '.join(known)}.")
    return [name for name in known if not names or name in names]
