"""What a study has done so far, and what failed."""

from functools import cache
from typing import Any, get_args

import polars as pl

from reeltext.asking.fitting import answerer_key
from reeltext.asking.ledger import Ledger
from reeltext.asking.waiting import WaitingRequests
from reeltext.ingest.arrivals import unbuilt_changes
from reeltext.models.protocol import Status
from reeltext.study import imports, tables
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import domains
from reeltext.tasks.catalog import ITEM_TYPES, TASKS

_COUNTED: tuple[tables.Table[Any], ...] = (tables.TEXT_SPANS, *ITEM_TYPES.values())


def study_status(study: StudyFolder) -> dict[str, Any]:
    listed, ledger = domains(study), Ledger(study.paid)
    videos = study.frame(tables.VIDEOS).filter(pl.col("domain").is_in(listed))
    return {
        "domains": [_domain(study, domain) for domain in listed],
        "set_aside": videos.filter(pl.col("status") != "ok")
        .select("domain", "source", "status", "cause")
        .to_dicts(),
        "models": [
            row for name in study.registry.registered() for row in _model(study, name, listed)
        ],
        "waiting": WaitingRequests(study).counts(),
        "damaged_imports": imports.damaged(study.imports),
        "changed_since_build": unbuilt_changes(study),
        "usd_spent": ledger.total_usd,
        "usd_unconfirmed": sum(charge.usd for charge in ledger.unconfirmed),
        "unconfirmed_attempts": len(ledger.unconfirmed),
    }


def _domain(study: StudyFolder, domain: str) -> dict[str, Any]:
    usable = study.usable_videos(domain=domain).values()
    return {
        "domain": domain,
        "built": study.table_file(tables.QUESTIONS, domain=domain).exists(),
        "videos": study.frame(tables.VIDEOS, domain=domain).height,
        "usable": len(usable),
        "minutes": round(sum(video.duration for video in usable) / 60, 1),
    } | {table.name: len(study.column(table, "video_id", domain=domain)) for table in _COUNTED}


def _model(study: StudyFolder, model: str, listed: list[str]) -> list[dict[str, Any]]:
    rows: list[tuple[str | None, list[str | None]]] = []
    entries = study.registry.valid([model])
    answerer = cache(lambda: next(map(answerer_key, entries), None))
    for task in TASKS.values():
        statuses: list[str | None] = []
        for domain in listed:
            part = study.column(task.scores, "status", domain=domain, model=model)
            asked = set(study.column(task.predictions, "answerer", domain=domain, model=model))
            is_edited = asked - {None} and answerer() not in {None, *asked}
            statuses += [None] * len(part) if is_edited else part
        if statuses:
            rows.append((task.name, statuses))
    return [
        {
            "model": model,
            "task": task,
            "requests": len(statuses),
            **{s: statuses.count(s) for s in get_args(Status)},
            "not_asked": statuses.count(None),
        }
        for task, statuses in rows or [(None, [])]
    ]
