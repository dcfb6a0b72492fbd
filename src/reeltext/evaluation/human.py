"""The `human` row: people's answers to the questions, scored as a model's replies are."""

from reeltext.asking.request import Outcome
from reeltext.evaluation.predictions import prediction
from reeltext.evaluation.scores import Contestant, write_scores
from reeltext.evaluation.trials import Trial, plan_trials
from reeltext.files import content_key
from reeltext.models.protocol import Answer
from reeltext.review.answers import HumanAnswer, read_answers
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import domains
from reeltext.study.records import Question
from reeltext.tasks.catalog import TASKS, AnyTask
from reeltext.tasks.rows import Prediction

HUMAN = "human"
"""The row's name in the tables."""


def human_trials(study: StudyFolder, task: AnyTask, domain: str) -> dict[str, Trial]:
    """The trials that people are asked, by question key.

    A person remembers an answer, so each item is asked once, on its longest window.
    """
    trials = sorted(plan_trials(study, task, domain), key=lambda trial: trial.window_minutes or 0)
    longest = {trial.item.id: trial for trial in trials}
    return {_question_key(task, trial): trial for trial in longest.values()}


def score_human_answers(study: StudyFolder) -> None:
    """Write the row's predictions and scores. Of two answers to one question, the first counts."""
    if HUMAN in study.registry.registered():
        return  # The tables of that name are the model's.
    first = {answer.question_key: answer for answer in reversed(read_answers(study))}
    answered_tasks = {answer.task for answer in first.values()}
    for task in TASKS.values():
        for domain in domains(study):
            trials = human_trials(study, task, domain) if task.name in answered_tasks else {}
            answered = {key: trial for key, trial in trials.items() if key in first}
            if answered or study.table_file(task.scores, domain=domain, model=HUMAN).exists():
                rows = (_prediction(trial, first[key]) for key, trial in answered.items())
                study.write(task.predictions, rows, domain=domain, model=HUMAN)
                people = Contestant(HUMAN, "human", itself=frozenset())
                write_scores(study, task, domain, people, list(answered.values()))


def _question_key(task: AnyTask, trial: Trial) -> str:
    """A hash of what a person is asked. A corrected answer or a new prompt leaves it as it is."""
    item = trial.item
    words = task.query(item) or getattr(item, "question", None)
    if isinstance(item, Question):
        options = getattr(item, "options", None)
        return content_key(task.name, trial.video.key, item.id, words, options)
    # Other items are about one frame or clip, which their words do not name.
    moments = [getattr(item, name, None) for name in ("time", "start", "end")]
    return content_key(task.name, trial.video.key, item.id, words, moments)


def _prediction(trial: Trial, answer: HumanAnswer) -> Prediction:
    outcome = Outcome(Answer("ok", answer.reply, seconds=answer.seconds), times=())
    return prediction(trial, outcome, settings="{}")
