"""Checks on the files that people write. Each returns what it finds wrong."""

from reeltext.asking.runner import Runner
from reeltext.asking.waiting import WaitingRequests
from reeltext.errors import ReeltextError
from reeltext.models.spec import PythonSpec
from reeltext.study import imports
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import entries_of
from reeltext.tasks.catalog import TASKS


def lists_videos(study: StudyFolder) -> list[str]:
    """The settings and the manifest can be read, and name some videos."""
    for task in TASKS.values():
        task.options_in(study.settings)
    if entries_of(study):
        return []
    return ["The study has no videos. Add some with `reeltext add`, or launch `add_videos`."]


def imports_load(study: StudyFolder) -> list[str]:
    """Every imported file can be read."""
    return imports.damaged(study.imports)


def models_load(study: StudyFolder) -> list[str]:
    """Every model's file can be read, and every Python model imported."""
    problems = []
    for name in study.registry.registered():
        try:
            entry = study.registry.find(name)
            if isinstance(entry.spec, PythonSpec) and (lack := entry.lacks()):
                problems.append(f"{name}: {lack}")
        except ReeltextError as error:
            problems.append(str(error))
    return problems


def automation_may_pay(study: StudyFolder) -> list[str]:
    """Automation passes over no model for its cost."""
    runner = Runner(study, unattended=True)
    return [
        f"{entry.name} costs money, so automation does not ask it. Add it to "
        "automation.paid_models in study.toml, or run `reeltext evaluate`."
        for entry in study.registry.valid(study.registry.registered())
        if study.settings.automation.enabled and not runner.may_ask(entry)
    ]


def no_requests_waiting(study: StudyFolder) -> list[str]:
    """No request to an offline model is waiting for its reply."""
    return [notice] if (notice := WaitingRequests(study).notice()) else []
