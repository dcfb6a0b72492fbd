"""Two steps for each task, by domain and model: one asks, and one scores."""

from functools import partial

from reeltext.evaluation.predictions import predict
from reeltext.evaluation.scores import score
from reeltext.evaluation.subset import Subset
from reeltext.steps.sources import MODEL_FILES, TEXT_READERS, imports_of
from reeltext.steps.step import Step, Work
from reeltext.study import tables
from reeltext.tasks.catalog import TASKS, AnyTask

NOT_FOR_ASKING = frozenset({"download", "splits", "instructions", "training"})
PLANNING = (
    tables.VIDEOS,
    tables.FRAMES,
    tables.TEXT_SPANS,
    tables.SHOTS,
    tables.JOINED_CLIPS,
    tables.JOINED_QUESTIONS,
    TEXT_READERS,
)
"""What trials are planned from, besides the items. Guidance needs the text."""
_step = partial(
    Step, group="evaluation", partitioned_by=("domain", "model"), ignores=NOT_FOR_ASKING
)


def _predictions(task: AnyTask) -> Step:
    def run(work: Work) -> None:
        model, subset = work.partition["model"], Subset(**work.options)
        work.complete = predict(work.study, work.runner, task, work.domain, model, subset)

    return _step(
        name=task.predictions.name,
        about="One row a request: the frames given, the reply and its status.",
        reads=(*PLANNING, task.items, MODEL_FILES, imports_of(task.predictions)),
        writes=(task.predictions,),
        models=lambda _settings, partition: [partition["model"]],
        run=run,
    )


def _scores(task: AnyTask) -> Step:
    is_judged = any(metric.judged for metric in task.metrics)
    return _step(
        name=task.scores.name,
        about="One row a request: the prediction, its reference, scores and chance levels.",
        reads=(*PLANNING, task.items, task.predictions, MODEL_FILES),
        writes=(task.scores,),
        models=lambda settings, keys: [keys["model"], settings.judge if is_judged else None],
        run=lambda work: score(work.study, work.ask, task, work.domain, work.partition["model"]),
    )


PREDICTIONS = {name: _predictions(task) for name, task in TASKS.items()}
SCORES = {name: _scores(task) for name, task in TASKS.items()}
STEPS = (*PREDICTIONS.values(), *SCORES.values())
