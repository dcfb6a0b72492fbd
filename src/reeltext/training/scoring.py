"""Asks a model some trials and scores its replies, outside the leaderboard."""

from collections.abc import Sequence

import polars as pl

from reeltext.asking.request import Ask
from reeltext.errors import ReeltextError
from reeltext.evaluation.trials import Trial
from reeltext.tasks.catalog import AnyTask


def score_trials(task: AnyTask, model: str, trials: Sequence[Trial], ask: Ask) -> pl.DataFrame:
    """One row a trial: `id`, `video`, `window_minutes`, `frames` and the task's scores."""
    outcomes = ask(model, [trial.request for trial in trials], f"{task.name} questions")
    cases, facts = [], []
    for trial, outcome in zip(trials, outcomes, strict=True):
        answer = outcome.answer
        if answer.status == "error":
            raise ReeltextError(f"{model} failed: {answer.detail}. Run the command again.")
        reply = None if answer.status in {"refused", "overflow"} else answer.reply
        cases.append(task.read(trial.item, trial.video, reply))
        facts.append(
            {
                "id": trial.item.id,
                "video": trial.video.source_hash,
                "window_minutes": trial.window_minutes,
                "frames": len(outcome.times),
            }
        )
    results = task.score_all(cases, [trial.item.id for trial in trials])
    rows = [fact | vars(result) for fact, result in zip(facts, results, strict=True)]
    return pl.DataFrame(rows, infer_schema_length=None)
