"""How a step ends in the UI besides plain success: skipped, with a note, or failed with a cause."""

from collections import Counter
from collections.abc import Iterator, Sequence

from reeltext.asking.waiting import WaitingRequests
from reeltext.resources.models import StepRunner
from reeltext.steps import evaluation, instructions
from reeltext.steps.fingerprint import work_key
from reeltext.steps.snapshot import Partition
from reeltext.steps.step import Step
from reeltext.study.folder import StudyFolder
from reeltext.study.tables import QUESTIONS, VIDEOS
from reeltext.tasks.catalog import TASKS
from reeltext.training.instructions.sets import NO_TRAIN_SPLIT, has_train_split

_PREDICTING = set(evaluation.PREDICTIONS.values())
_SCORING = {step: TASKS[name] for name, step in evaluation.SCORES.items()}


def reason_to_skip(
    step: Step, study: StudyFolder, partition: Partition, runner: StepRunner, job: str
) -> str | None:
    """Why a step that came with a wide selection, such as "Materialize all", should do nothing."""
    if step in instructions.STEPS and job != "instruct" and not has_train_split(study):
        return NO_TRAIN_SPLIT
    task = _SCORING.get(step)
    has_nothing_to_score = task and not study.table_file(task.predictions, **partition).exists()
    if step in _PREDICTING or has_nothing_to_score:
        entry = study.registry.find(partition["model"])
        return None if runner.may_ask(entry) else _passed_over(entry.name)
    return None


def notes_on(
    step: Step, study: StudyFolder, partition: Partition, runner: StepRunner
) -> Iterator[str]:
    """What a step that ran has left for the user to do."""
    if waiting := WaitingRequests(study).notice(work_key(step, partition)):
        yield waiting
    for model, answers in runner.answers.items():
        unanswered = any(answer.status == "error" for answer in answers)
        if unanswered and not runner.may_ask(study.registry.find(model)):
            yield _passed_over(model)


def failure_in_tables(step: Step, study: StudyFolder, partition: Partition) -> str | None:
    """The cause, if a partition has no usable video, or none of its requests was answered.

    Only the last step of each chain fails for this. Were `videos` or the predictions to fail,
    the steps after them would not run, and would keep rows that no longer hold.
    """
    if task := _SCORING.get(step):
        rows = study.frame(task.predictions, **partition)
        if rows.height and (rows["status"] == "error").all():
            return _all_failed(partition["model"], rows["detail"].to_list())
    if step.name == QUESTIONS.name:
        videos = study.read(VIDEOS, **partition)
        if videos and not any(video.usable or video.status == "duplicate" for video in videos):
            return (
                f"No video of {partition['domain']} is usable. {videos[0].source}: "
                f"{videos[0].cause}. The asset `videos` has each one's cause."
            )
    return None


def failure_in_requests(study: StudyFolder, runner: StepRunner) -> str | None:
    """The cause, if every request to a judge or to a building model failed."""
    for model, answers in runner.answers.items():
        all_failed = answers and all(answer.status == "error" for answer in answers)
        if all_failed and runner.may_ask(study.registry.find(model)):
            return _all_failed(model, [answer.detail for answer in answers])
    return None


def _all_failed(model: str, details: Sequence[str]) -> str:
    ((cause, _count),) = Counter(details).most_common(1)
    return f"All {len(details)} requests to {model} failed: {cause or 'no cause was given'}"


def _passed_over(model: str) -> str:
    return (
        f"{model} costs money, so this run did not ask it. To pay for it, add it to "
        "resources.models.config.pay_for in the launchpad, or to automation.paid_models in "
        "study.toml. `reeltext evaluate --dry-run` tells what a model's scores will cost."
    )
