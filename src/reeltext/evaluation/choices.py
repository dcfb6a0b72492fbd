"""Turns the names that a user gave into parts of a study."""

from collections.abc import Sequence

from reeltext.errors import ReeltextError
from reeltext.evaluation.baselines import FREE_ROWS
from reeltext.evaluation.sweeps import Grid, expand
from reeltext.evaluation.trials import plan_trials
from reeltext.models import EXAMPLE_MODEL_NAME
from reeltext.models.naming import at_address
from reeltext.models.spec import SampledSpec
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import domains
from reeltext.study.sources import domain_name
from reeltext.study.tables import QUESTIONS
from reeltext.study.tags import has_tags, parse_tags, tags_of
from reeltext.tasks.catalog import ITEM_TYPES, TASKS, AnyTask


def chosen_tasks(names: Sequence[str] | None) -> list[AnyTask]:
    return [TASKS[name] for name in among("task", names, list(TASKS))]


def chosen_domains(study: StudyFolder, names: Sequence[str] | None) -> list[str]:
    if not (known := domains(study)):
        raise ReeltextError("The study has no videos. Add some with `reeltext add`.")
    return among("domain", [n if n in known else domain_name(n) for n in names or ()], known)


def chosen_tags(study: StudyFolder, names: Sequence[str] | None) -> list[str]:
    """The named tags in their stored form. Refuses an unknown one, or a set that no item has."""
    if not (tags := parse_tags(list(names or ()))):
        return []
    found = {tags_of(item) for table in ITEM_TYPES.values() for item in study.read(table)}
    chosen = among("tag", tags, sorted({tag for own in found for tag in own}))
    if not any(has_tags(own, chosen) for own in found):
        raise ReeltextError(f"No item has the tags {' and '.join(chosen)}. Name fewer.")
    return chosen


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
            "No model is registered. Name one with --model, such as smolvlm2-256m or "
            f"{EXAMPLE_MODEL_NAME}."
        )
    # A baseline needs no asking: it comes with every leaderboard.
    free = FREE_ROWS.keys() - study.registry.registered()
    return list(dict.fromkeys(study.registry.find(n).name for n in chosen if n not in free))


def evaluation_scope(
    study: StudyFolder,
    models: Sequence[str] | None,
    tasks: Sequence[str] | None,
    domains: Sequence[str] | None,
    base_url: str | None = None,
    tags: Sequence[str] | None = None,
    grid: Grid | None = None,
    repeats: int = 1,
) -> tuple[list[str], list[AnyTask], list[str], list[str]]:
    """The models, tasks, domains and tags. With a `grid` or `repeats`, the models are variants."""
    grid = {**(grid or {}), **({} if repeats == 1 else {"repeats": [repeats]})}
    if grid and not models:
        raise ReeltextError("--sweep, --set and --repeats vary a model. Name it with --model.")
    bases = chosen_models(study, at_address(list(models or ()), base_url))
    named = expand(study, bases, grid)
    scope = chosen_tasks(tasks), built_domains(study, domains)
    if len(grid.get("seed", ())) > 1:
        for base in bases:
            _check_seeds_differ(study, base, grid, *scope)
    return named, *scope, chosen_tags(study, tags)


def _check_seeds_differ(
    study: StudyFolder, model: str, grid: Grid, tasks: Sequence[AnyTask], domains: Sequence[str]
) -> None:
    """Refuse a sweep over `seed` whose rows would pass for replicates, but share their answers."""

    def requests(variant: str, task: AnyTask) -> frozenset[str]:
        trials = (t for domain in domains for t in plan_trials(study, task, domain, variant))
        return frozenset(trial.request.key for trial in trials)

    by_seed = expand(study, [model], {k: v if k == "seed" else v[:1] for k, v in grid.items()})
    plans = [{requests(variant, task) for variant in by_seed} for task in tasks]
    are_copies = [len(distinct) == 1 for distinct in plans if any(distinct)]
    spec = study.registry.find(by_seed[0]).spec
    samples = isinstance(spec, SampledSpec) and spec.effective_temperature != 0
    if any(are_copies) and (samples or all(are_copies)):
        raise ReeltextError(
            "`seed` only moves the needle's windows in long videos, so these rows would be copies "
            f"of one run. For replicates, use --repeats {len(by_seed)}."
        )


def among(kind: str, names: Sequence[str] | None, known: list[str]) -> list[str]:
    for name in names or ():
        if name not in known:
            raise ReeltextError(f"No {kind} is named {name!r}. Choose from {', '.join(known)}.")
    return [name for name in known if not names or name in names]
