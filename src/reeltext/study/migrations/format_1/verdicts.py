"""Files each of a judge's verdicts under the key by which it is asked for today.

A verdict's key hashes the reply as the judge was shown it, and releases trimmed replies in
different ways. This is the one part of the migration that calls today's tasks, for today's keys.
"""

import re
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from reeltext.asking.fitting import as_model_sees
from reeltext.asking.request import Request, View
from reeltext.files import append_record, read_records
from reeltext.metrics.anls import accuracy
from reeltext.models.registry import Registry
from reeltext.study.migrations.format_1.old_study import OldStudy
from reeltext.study.tables import VIDEOS
from reeltext.tasks.catalog import TASKS

_WRAPPED = re.compile(
    r"(\*\*|__|[*_`\"'])((?:(?!\1).)+)\1|“([^“”]+)”|‘([^‘’]+)’|«([^«»]+)»", re.DOTALL
)


def rekey_verdicts(old: OldStudy, root: Path, settings_text: str) -> None:
    logs = [*root.glob("paid/*/text.jsonl"), *root.glob("cache/answers/*/text.jsonl")]
    if not logs:
        return
    registry, judge = (
        Registry(root / "models", root / "cache"),
        tomllib.loads(settings_text).get("judge"),
    )
    judges = registry.valid([*registry.registered(), *([judge] if judge else [])])
    views = {View(), *(as_model_sees(View(), entry.spec) for entry in judges)}
    today_of = {
        replace(former, view=view).key: replace(today, view=view).key
        for former, today in _requests(old)
        for view in views
    }
    for log in logs:
        stored = {key: outcome for pack in read_records(log) for key, outcome in pack.items()}
        copies = {
            today: _free(stored[former])
            for former, today in today_of.items()
            if former in stored and today not in stored
        }
        if copies:
            append_record(log, copies)


def _requests(old: OldStudy) -> Iterator[tuple[Request, Request]]:
    """Each request that a judge may have answered, with the one that it would be sent today."""
    for task in (task for task in TASKS.values() if any(m.judged for m in task.metrics)):
        for domain, videos in old.videos.items():
            items = {row["id"]: row for row in old.rows(task.items.name, domain)}
            scores = dict(old.by_model(task.scores.name, domain))
            for model, rows in old.by_model(task.predictions.name, domain):
                shown = {(row["id"], row["window_minutes"]): row for row in scores.get(model, ())}
                for row in rows:
                    if not (row["reply"] and row["id"] in items and row["video_id"] in videos):
                        continue
                    item = task.items.adapter.validate_python(items[row["id"]])
                    video = VIDEOS.adapter.validate_python(videos[row["video_id"]])
                    case = task.read(item, video, row["reply"])
                    if today := task.judge_request(case):
                        scored = shown.get((row["id"], row["window_minutes"]), {})
                        unwrapped = _unwrapped(row["reply"], getattr(case, "answers", ()))
                        for text in filter(
                            None, [row["reply"], unwrapped, scored.get("prediction")]
                        ):
                            if former := task.judge_request(replace(case, prediction=text)):
                                yield former, today


def _free(outcome: dict[str, Any]) -> dict[str, Any]:
    """A copy that adds nothing to what the study has spent."""
    answer = outcome["answer"]
    return outcome | {"answer": answer | {"usage": answer["usage"] | {"usd": 0.0}}}


def _unwrapped(reply: str, answers: Sequence[str]) -> str | None:
    """The first release took only quotes, emphasis and a full stop off a short answer."""
    text = reply.strip()
    while answers and not accuracy(text, answers):
        if wrapped := _WRAPPED.fullmatch(text):
            text = wrapped[wrapped.lastindex or 0].strip()
        elif re.search(r"[^.][.。]$", text) and not any(a.endswith(text[-1]) for a in answers):
            text = text[:-1].rstrip()
        else:
            break
    return text if answers else None
