"""The rows that stand beside a model: its floor and its ceiling."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from reeltext.evaluation.guided_frames import FrameChoices
from reeltext.evaluation.guides import Guides
from reeltext.evaluation.trials import Trial, settings_for, with_chosen_frames
from reeltext.models.registry import RegisteredModel
from reeltext.models.spec import (
    HostedSpec,
    LocalSpec,
    ModelSpec,
    OfflineSpec,
    PythonSpec,
    RandomWordSpec,
)
from reeltext.retrieval.text_search import instant
from reeltext.study.folder import StudyFolder
from reeltext.study.records import Item, Question
from reeltext.study.settings import Settings
from reeltext.tasks.catalog import AnyTask
from reeltext.tasks.rows import Role


@dataclass(frozen=True)
class Control:
    """A model's floor or ceiling."""

    name: str
    """Its `model` in the tables. No model's own name can hold a plus."""
    role: Role
    trials: list[Trial]
    """Empty where the model has no such row."""


def role_of(spec: ModelSpec) -> Role:
    if isinstance(spec, RandomWordSpec):
        return "baseline"
    if spec.agent:
        return "agent"
    return "floor" if spec.blind else "guided" if spec.guided else "protocol"


def control_names(model: str) -> tuple[str, str]:
    """The names of a model's floor and ceiling rows."""
    return f"{model}+no-frames", f"{model}+evidence"


def controls_of(
    study: StudyFolder, task: AnyTask, domain: str, model: str, trials: Sequence[Trial]
) -> tuple[Control, Control]:
    """The same trials with no frames, and on the evidence frame alone. They have no replicates."""
    entry, names = study.registry.find(model), control_names(model)
    floor, ceiling = [], []
    if task.controls and _wants_controls(entry):
        settings, guides = settings_for(study.settings, entry.spec), Guides(study, domain)
        guidance, alone = entry.spec.guided, dict[Item, Trial | None]()
        choices = FrameChoices(study, domain, names[1], guidance) if guidance else None
        first_run = [trial for trial in trials if not trial.request.replicate]
        for trial in (replace(trial, rewordings=(), new_choice=None) for trial in first_run):
            blind = trial.request.view.without_frames()
            floor.append(replace(trial, request=replace(trial.request, view=blind)))
            if trial.item not in alone:
                alone[trial.item] = _on_the_evidence(
                    task.reader or task, trial, settings, guides, choices
                )
            if found := alone[trial.item]:
                ceiling.append(replace(trial, request=found.request, new_choice=found.new_choice))
        # On still images, for one, the evidence frame alone is what the model was given anyway.
        given = {trial.key for trial in first_run}
        if all(trial.video.is_still or trial.key in given for trial in ceiling):
            ceiling = []
    return Control(names[0], "floor", floor), Control(names[1], "ceiling", ceiling)


def _wants_controls(entry: RegisteredModel) -> bool:
    spec = entry.spec
    if spec.agent:  # It chooses its frames, so its floor and ceiling are the plain model's.
        return False
    if isinstance(spec, PythonSpec):  # What it costs is unknown, so only its file can ask for them.
        return bool(spec.references) and not spec.blind
    if spec.blind or not isinstance(spec, LocalSpec | HostedSpec | OfflineSpec):
        return False
    return not (entry.costs_money or entry.offline) if spec.references is None else spec.references


def _on_the_evidence(
    task: AnyTask, trial: Trial, settings: Settings, guides: Guides, choices: FrameChoices | None
) -> Trial | None:
    item, pixels = trial.item, trial.request.view.video
    if pixels is None or (time := task.evidence_time(item)) is None:
        return None
    request = task.plan(item, trial.video, pixels, settings)[0].request
    second = item.second_time if isinstance(item, Question) else None
    times = (time,) if second is None else tuple(sorted({time, second}))
    request = replace(request, view=replace(request.view, times=times))
    plain = replace(trial, request=request, window=instant(time), window_minutes=None)
    if choices and (query := task.query(item)):
        return with_chosen_frames(plain, query, guides, choices)
    return plain
