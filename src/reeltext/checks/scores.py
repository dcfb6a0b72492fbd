"""Checks on the models' scores, against the limits in `[checks]`. Each returns what is wrong."""

from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from reeltext.asking.cut_off import ADVICE
from reeltext.errors import ReeltextError
from reeltext.evaluation.results.gaps import corrected
from reeltext.evaluation.results.leaderboard import current, current_scores
from reeltext.evaluation.results.pairing import TRIAL, difference
from reeltext.evaluation.results.summary import LEADERBOARD, RANKED, Standing, by_dataset
from reeltext.evaluation.trials import plan_trials
from reeltext.files import replacing
from reeltext.metrics.holm import ALPHA
from reeltext.metrics.paired import Difference
from reeltext.models.protocol import UNANSWERED
from reeltext.steps.freshness import is_stale
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import domains
from reeltext.tasks.catalog import TASKS, AnyTask
from reeltext.tasks.task import Metric


@dataclass(frozen=True)
class _Change:
    """A model's score on one board, less its baseline's."""

    model: str
    task: str
    dataset: str | None
    metric: Metric
    gap: Difference

    def __str__(self) -> str:
        gap = self.gap
        return (
            f"{self.model}, {self.dataset or self.task}: {self.metric.name} changed by "
            f"{gap.value:+.3f} ({gap.ci_low:+.3f} to {gap.ci_high:+.3f}) on {gap.n} items"
        )


def no_errors(study: StudyFolder, task: AnyTask, domain: str, model: str) -> list[str]:
    """Every request has an answer that can be scored."""
    failed = study.frame(task.predictions, domain=domain, model=model).filter(status="error")
    return [f"{item}: {detail}" for item, detail in failed.select("id", "detail").rows()]


def enough_coverage(study: StudyFolder) -> list[str]:
    """Every registered model has up-to-date scores on `min_coverage` of each of its tasks."""
    problems = []
    for model in study.registry.registered():
        try:
            problems += [gap for task in TASKS.values() for gap in _gaps(study, task, model)]
        except ReeltextError as error:
            problems.append(str(error))
    return problems


def few_unparsed(study: StudyFolder) -> list[str]:
    """No model has more than `max_unparsed_rate` of its replies unparsed."""
    most = study.settings.checks.max_unparsed_rate
    return [
        f"{_name(row)}: {rate:.1%} unparsed"
        for row in _overall(study)
        if (rate := row.n_unparsed / (row.n * row.repeats)) > most
    ]


def few_refusals(study: StudyFolder) -> list[str]:
    """No model refuses more than `max_refusal_rate` of its requests."""
    most = study.settings.checks.max_refusal_rate
    rows = (row for row in _overall(study) if row.refusal_rate > most)
    return [f"{_name(row)}: {row.refusal_rate:.1%} refused" for row in rows]


def few_cut_off(study: StudyFolder) -> list[str]:
    """No model has more than `max_cut_off_rate` of its replies cut off or empty."""
    most, problems = study.settings.checks.max_cut_off_rate, []
    models = [e.name for e in study.registry.valid(study.registry.registered()) if e.writes_words]
    for task in TASKS.values():
        replies = current_scores(study, task).filter(
            pl.col("model").is_in(models), pl.col("status").is_in(["ok", "truncated"])
        )
        # An empty reply is right on a frame with no text.
        empty = (pl.col("reply").str.strip_chars() == "") & pl.col("missed").fill_null(True)
        rates = replies.group_by("model").agg((empty | (pl.col("status") == "truncated")).mean())
        problems += [
            f"{model}, {task.name}: {rate:.1%} cut off or empty. {ADVICE}"
            for model, rate in sorted(rates.rows())
            if rate > most
        ]
    return problems


def no_significant_drop(study: StudyFolder) -> list[str]:
    """No model is behind its baseline by a real gap, after Holm's correction."""
    baseline = study.settings.checks.baseline
    changes: list[_Change] = []
    compared = False
    for task in TASKS.values():
        scores, pinned = current_scores(study, task), _pinned(study, task)
        for model in study.registry.registered():
            before = pinned.filter(model=baseline or model)
            if baseline and before.is_empty():
                before = scores.filter(model=baseline)
            compared |= not before.is_empty()
            changes += _changes(task, model, scores.filter(model=model), before)
    p_values = corrected([((c.task, c.dataset), True, c.gap.p_value) for c in changes])
    problems = [
        str(change)
        for change, p_value in zip(changes, p_values, strict=True)
        if p_value is not None and p_value < ALPHA and change.metric.sign * change.gap.value < 0
    ]
    return problems if compared or not baseline else [f"the baseline {baseline} has no scores"]


def has_baseline(study: StudyFolder) -> bool:
    return bool(study.settings.checks.baseline) or any((study.root / "pinned").glob("*.parquet"))


def pin(study: StudyFolder) -> list[str]:
    """Store the registered models' scores as the baseline of later checks. Returns the models."""
    kept = {}
    for task in TASKS.values():
        scores = current(study, task.scores).filter(
            pl.col("model").is_in(study.registry.registered())
        )
        metrics = (metric.name for metric in task.metrics)
        kept[task.name] = scores.select(*TRIAL, "model", "source_hash", *metrics, "replicate")
    if not (models := sorted({model for scores in kept.values() for model in scores["model"]})):
        raise ReeltextError("There are no scores to pin. Run `reeltext evaluate` first.")
    for name, scores in kept.items():
        with replacing(study.root / "pinned" / f"{name}.parquet") as scratch:
            scores.write_parquet(scratch)
    return models


def _pinned(study: StudyFolder, task: AnyTask) -> pl.DataFrame:
    file = study.root / "pinned" / f"{task.name}.parquet"
    try:
        stored = [pl.read_parquet(file, glob=False)] if file.exists() else []
        empty = pl.DataFrame(schema={"model": str, "replicate": int})
        return pl.concat([empty, *stored], how="diagonal")
    except (OSError, pl.exceptions.PolarsError) as error:
        raise ReeltextError(
            f"{file} is damaged. Restore it, or run `reeltext check --pin`."
        ) from error


def _changes(
    task: AnyTask, model: str, now: pl.DataFrame, before: pl.DataFrame
) -> Iterator[_Change]:
    if before.is_empty():
        return
    pinned = [metric for metric in task.metrics if metric.name in before.columns]
    for dataset, rows in by_dataset(now):
        gaps = ((metric, difference(metric, rows, before)) for metric in pinned)
        # Only the metric that ranks the task: testing each would raise more false alarms.
        metric, gap = next(((metric, gap) for metric, gap in gaps if gap), (None, None))
        if metric and gap:
            yield _Change(model, task.name, dataset, metric, gap)


def _gaps(study: StudyFolder, task: AnyTask, model: str) -> Iterator[str]:
    planned = answered = 0
    for domain in domains(study):
        keys = {"domain": domain, "model": model}
        if study.table_file(task.scores, **keys).exists() and not is_stale(study, task, **keys):
            statuses = study.frame(task.scores, **keys)["status"]
            planned += len(statuses)
            answered += int((~statuses.is_in(UNANSWERED)).sum())
        else:
            planned += len(plan_trials(study, task, domain, model))
    if answered < planned * study.settings.checks.min_coverage:
        yield f"{model}, {task.name}: {answered} of {planned} requests have an up-to-date score"


def _overall(study: StudyFolder) -> list[Standing]:
    """One row for each model, task and dataset."""
    rows = [row for row in study.read(LEADERBOARD) if row.overall and row.role in RANKED]
    return list({(row.model, row.task, row.dataset): row for row in reversed(rows)}.values())[::-1]


def _name(row: Standing) -> str:
    return f"{row.model}, {row.dataset or row.task}"
