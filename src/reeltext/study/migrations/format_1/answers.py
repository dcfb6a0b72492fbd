"""Mends stored answers that format 1 took on trust from a server."""

import shutil
from math import isfinite
from pathlib import Path
from typing import Any

from reeltext.files import append_record, read_records, replacing

_MOST_TOKENS = 100_000_000


def mend_answers(root: Path, backup: Path) -> None:
    """A log is rewritten only if it needs it, and is first copied to the backup."""
    for log in [*root.glob("paid/*/*.jsonl"), *root.glob("cache/answers/*/*.jsonl")]:
        packs = list(read_records(log))
        mended = [
            {key: _mended(one) for key, one in pack.items() if _is_answer(one)} for pack in packs
        ]
        if mended != packs:
            with replacing(backup / log.relative_to(root)) as copy:
                shutil.copyfile(log, copy)
            with replacing(log) as scratch:
                for pack in mended:
                    append_record(scratch, pack)


def _is_answer(outcome: dict[str, Any]) -> bool:
    """A server's lack of room was stored as a zero, but is no answer and is to be asked again."""
    return bool(outcome["answer"]["status"] != "overflow" or outcome.get("fit") == "overflow")


def _mended(outcome: dict[str, Any]) -> dict[str, Any]:
    """Without counts that no request can have and no table can hold."""
    usage = dict(outcome["answer"].get("usage", {}))
    usd = usage.pop("usd", 0.0)
    if (
        usd is not None
        and isfinite(usd)
        and usd >= 0
        and all(0 <= n <= _MOST_TOKENS for n in usage.values())
    ):
        return outcome
    return outcome | {"answer": outcome["answer"] | {"usage": {}}}
