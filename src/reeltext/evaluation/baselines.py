"""The reference rows that ask no model, and so are on every study."""

import json
from bisect import bisect_right
from collections.abc import Sequence
from itertools import product
from random import Random
from typing import Any

import polars as pl

from reeltext.asking.request import Outcome
from reeltext.evaluation.guides import Guides
from reeltext.evaluation.predictions import prediction
from reeltext.evaluation.scores import Contestant, write_scores
from reeltext.evaluation.trials import Trial, plan_trials
from reeltext.files import hashes
from reeltext.models.protocol import Answer
from reeltext.retrieval.lookup import best_match, look_up
from reeltext.steps.fingerprint import Fingerprint
from reeltext.steps.freshness import ASKING_VERSION
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import domains
from reeltext.study.records import Question
from reeltext.study.tables import QUESTIONS, TEXT_SPANS, VIDEOS, Table
from reeltext.tasks.catalog import TASKS, AnyTask
from reeltext.tasks.diagnosis import frames_showing
from reeltext.tasks.grounding import TOLERANCES
from reeltext.tasks.rows import Prediction, Role

VERSION = 1
"""Raise it when the same questions and timelines would give other rows."""
_INPUTS: tuple[Table[Any], ...] = (VIDEOS, QUESTIONS, TEXT_SPANS)
FREE_ROWS: dict[str, Role] = {
    "random": "baseline",
    "best-constant": "baseline",
    "ocr-lookup": "baseline",
    "perfect-reader": "ceiling",
}


def score_baselines(study: StudyFolder) -> pl.DataFrame:
    """Write their predictions and scores, unless nothing has changed. Returns what there is.

    They join the tasks that any model is scored on, or with no model both tasks.
    """
    models = study.registry.registered()
    names = [name for name in FREE_ROWS if name not in models]
    any_model = any(_has_scores(study, task, models) for task in TASKS.values())
    rows = []
    for task in (TASKS["needle"], TASKS["grounding"]):
        if not any_model or _has_scores(study, task, [*models, *names]):
            if not (stamp := _stamp(study, task, names)).holds():
                _write(study, task, names)
                stamp.put()
            rows += [(task.name, n, study.frame(task.scores, model=n).height) for n in names]
    return pl.DataFrame(rows, schema=["task", "model", "requests"], orient="row")


def best_constant(targets: Sequence[float], tolerance: float = TOLERANCES[0]) -> float:
    """The time within `tolerance` of the most targets; of equals, the earliest."""
    times = sorted(targets)
    runs = ((i, bisect_right(times, time + 2 * tolerance) - 1) for i, time in enumerate(times))
    first, last = max(runs, key=lambda run: run[1] - run[0])
    return (times[first] + times[last]) / 2


def _has_scores(study: StudyFolder, task: AnyTask, names: Sequence[str]) -> bool:
    keys = product(domains(study), names)
    return any(study.table_file(task.scores, domain=d, model=name).exists() for d, name in keys)


def _stamp(study: StudyFolder, task: AnyTask, names: Sequence[str]) -> Fingerprint:
    listed = domains(study)
    tables: tuple[Table[Any], ...] = (task.predictions, task.scores)
    inputs = [
        [VERSION, ASKING_VERSION, list(task.scores.schema)],
        study.settings.model_dump(),
        hashes(study.table_file(table, domain=d) for d in listed for table in _INPUTS),
    ]
    written = [study.table_file(t, domain=d, model=n) for t, d, n in product(tables, listed, names)]
    return Fingerprint(study, ("baselines", task.name), inputs, written)


def _write(study: StudyFolder, task: AnyTask, names: Sequence[str]) -> None:
    planned = {domain: plan_trials(study, task, domain) for domain in domains(study)}
    constant = None
    if task.name == "grounding" and any(planned.values()):
        everything = (trial for trials in planned.values() for trial in trials)
        constant = best_constant([task.case(t.item, t.video, None).target for t in everything])
    settings = json.dumps(study.settings.model_dump(include={"preset", "seed", task.name}))
    for domain, trials in planned.items():
        answerer = _Answerer(Guides(study, domain), study.settings.seed, constant, settings)
        answered = [(trial, answerer.answers(task, trial)) for trial in trials]
        for name in names:
            pairs = [(trial, rows[name]) for trial, rows in answered if name in rows]
            keys = {"domain": domain, "model": name}
            if pairs or study.table_file(task.scores, **keys).exists():
                study.write(task.predictions, (row for _, row in pairs), **keys)
                reader = {study.settings.timeline.engine} if name == "ocr-lookup" else set()
                contestant = Contestant(name, FREE_ROWS[name], itself=frozenset(reader))
                write_scores(study, task, domain, contestant, [trial for trial, _ in pairs])


class _Answerer:
    def __init__(self, guides: Guides, seed: int, constant: float | None, settings: str) -> None:
        self._guides = guides
        self._seed = seed
        self._constant = constant
        self._settings = settings

    def answers(self, task: AnyTask, trial: Trial) -> dict[str, Prediction]:
        """By row. One that has nothing to go on, such as a timeline, is left out."""
        question, times = trial.item, trial.request.view.times
        assert isinstance(question, Question)
        draw = Random(f"{self._seed}/{question.id}/{trial.window_minutes}")
        for_time = task.name == "grounding"
        replies = (self._times if for_time else self._words)(trial, question, draw)
        rows = {name: self._row(trial, reply) for name, reply in replies.items()}
        showing = frames_showing(question, self._row(trial, "", times))
        if showing is not None:
            read = "" if not showing else _spelled(showing[0]) if for_time else question.answers[0]
            rows["perfect-reader"] = self._row(trial, read, times)
        return rows

    def _words(self, trial: Trial, question: Question, draw: Random) -> dict[str, str]:
        if not trial.video.build:
            return {}
        index = self._guides.index(trial.video)
        lines = index.during(trial.window)
        return {
            "random": draw.choice(draw.choice(lines).text.split() or [""]) if lines else "",
            "ocr-lookup": look_up(index, question.question, trial.window),
        }

    def _times(self, trial: Trial, question: Question, draw: Random) -> dict[str, str]:
        assert self._constant is not None
        last = int(trial.video.duration * 10) / 10
        replies = {
            "random": _spelled(draw.uniform(0, last)),
            "best-constant": _spelled(min(self._constant, last)),
        }
        if trial.video.build:
            match = best_match(self._guides.index(trial.video), question.grounding_question or "")
            replies["ocr-lookup"] = _spelled(match.span.start) if match else ""
        return replies

    def _row(self, trial: Trial, reply: str, times: tuple[float, ...] = ()) -> Prediction:
        return prediction(trial, Outcome(Answer("ok", reply), times), self._settings)


def _spelled(seconds: float) -> str:
    return f"{round(seconds, 2)} s"
