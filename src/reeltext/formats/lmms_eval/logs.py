"""Takes lmms-eval's sample logs as one model's predictions."""

from collections import defaultdict
from pathlib import Path

import tomli_w

from reeltext.asking.request import Outcome
from reeltext.errors import ReeltextError
from reeltext.evaluation.predictions import prediction, recorded_settings
from reeltext.evaluation.trials import Trial
from reeltext.files import is_slug, write_text
from reeltext.formats.lmms_eval.export import VIDEO_TASKS, frozen_prompt, reply_limit, video_trials
from reeltext.formats.reading import Problem, by_line
from reeltext.models.hosted.refusals import is_refusal
from reeltext.models.protocol import Answer
from reeltext.models.spec import ElsewhereSpec
from reeltext.study.folder import StudyFolder
from reeltext.study.sheets import SheetRow, read_rows
from reeltext.study.sources import files_under
from reeltext.study.user_tables.cells import BadCell, parse_reply
from reeltext.tasks.catalog import TASKS
from reeltext.tasks.rows import ELSEWHERE


def import_logs(
    study: StudyFolder, path: Path, model: str, *, dry_run: bool
) -> tuple[dict[str, int], list[Problem]]:
    """Returns the number of replies taken by task, and the lines that were not taken.

    `path` is a log, or a folder of one model's logs, where the latest reply to a request holds.
    """
    spec = ElsewhereSpec(provider="elsewhere", model=model)
    _check_name(study, model)
    trials: dict[tuple[str, str], list[Trial]] = defaultdict(list)
    limits = {}
    for task in VIDEO_TASKS:
        planned = video_trials(study, task)
        limits[task] = reply_limit(planned)
        for trial in planned:
            trials[task, trial.request.key].append(trial)
    replies: dict[str, dict[str, Answer]] = defaultdict(dict)
    problems = []
    for log in _logs(path):
        for place, row in by_line(log, read_rows(log, ["filtered_resps"])):
            try:
                task, key = _request_of(row, trials)
                replies[task][key] = _answer(row, limits[task])
            except BadCell as error:
                problems.append(Problem(place, str(error)))
    if replies and not dry_run:
        for task, by_key in replies.items():
            settings = recorded_settings(study.settings, spec, TASKS[task])
            rows = study.imported(TASKS[task].predictions, model)
            for key, answer in by_key.items():
                for trial in trials[task, key]:
                    rows.append(
                        prediction(trial, Outcome(answer, trial.request.view.times), settings)
                    )
            study.write_import(model, TASKS[task].predictions, {r.key: r for r in rows}.values())
        file = {"provider": spec.provider, "model": model, "tasks": list(VIDEO_TASKS)}
        write_text(study.models / f"{model}.toml", tomli_w.dumps(file))
    return {task: len(by_key) for task, by_key in replies.items()}, problems


def _check_name(study: StudyFolder, model: str) -> None:
    if not is_slug(model):
        raise ReeltextError(
            "Name the model with --model, in a-z, 0-9, dots, dashes and underscores."
        )
    registry = study.registry
    if model in registry.known() and not isinstance(registry.find(model).spec, ElsewhereSpec):
        raise ReeltextError(f"{model} is a model that reeltext runs. Give the import another name.")


def _logs(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    # Their names start with the date, so the latest comes last.
    logs = files_under(path, "*samples_reeltext_*.jsonl")
    if not logs:
        raise ReeltextError(f"{path} holds no sample logs. Run lmms-eval with --log_samples.")
    if len({log.parent for log in logs}) > 1:
        raise ReeltextError(f"{path} holds several models' logs. Name the folder of one.")
    return logs


def _request_of(row: SheetRow, trials: dict[tuple[str, str], list[Trial]]) -> tuple[str, str]:
    mark = row.cells.get("answered")
    if not isinstance(mark, dict):
        raise BadCell("it is not from a task that `reeltext export lmms-eval` wrote")
    request = str(mark.get("task")), str(mark.get("request_key"))
    if request not in trials:
        raise BadCell("the study has no such request now. Export and run the tasks again")
    if row.text("input") != frozen_prompt(trials[request][0].request).strip():
        raise BadCell("its prompt is not the exported one. Run the task unchanged, with no shots")
    return request


def _answer(row: SheetRow, limit: int) -> Answer:
    """A log states no status, so the reply's words and its count of tokens tell it."""
    reply = row.cells["filtered_resps"]
    # Older releases of lmms-eval wrap the reply in a list.
    text = parse_reply(reply[0] if isinstance(reply, list) and len(reply) == 1 else reply)
    if text.startswith("[LMMS_EVAL_"):
        raise BadCell("lmms-eval logged a failure in place of a reply. Run it again")
    if is_refusal(text):
        return Answer("refused", text, engine=ELSEWHERE)
    match row.cells.get("token_counts"):
        case [{"output_tokens": int(count)}] if count >= limit:
            return Answer("truncated", text, engine=ELSEWHERE)
    return Answer("ok", text, engine=ELSEWHERE)
