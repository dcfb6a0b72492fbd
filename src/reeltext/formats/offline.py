"""The files of offline models: `requests.jsonl` goes out, and replies come back."""

import json
import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from filelock import FileLock
from pydantic import TypeAdapter

from reeltext.asking.request import Outcome
from reeltext.asking.store import AnswerStore
from reeltext.asking.structured import holds_json_object
from reeltext.asking.vetting import vetted
from reeltext.asking.waiting import Receipt, WaitingRequest, WaitingRequests
from reeltext.errors import ReeltextError
from reeltext.files import append_record, file_hash, read_records, replacing, write_text
from reeltext.formats.destination import claim_folder
from reeltext.formats.reading import Problem
from reeltext.models.hosted.refusals import is_refusal
from reeltext.models.protocol import Answer, Status
from reeltext.study.folder import StudyFolder
from reeltext.study.sheets import SheetRow, read_rows
from reeltext.study.user_tables.cells import BadCell, parse_reply

REQUESTS_FILE = "requests.jsonl"
_RECEIPTS = TypeAdapter(list[Receipt])
_ID_COLUMN = ("id", "request_id", "custom_id")
_REPLY_COLUMN = ("reply", "response", "answer", "output")
_STATUSES: dict[str, Status] = {"ok": "ok", "refused": "refused", "truncated": "truncated"}
_JSON_SUFFIXES = {".jsonl", ".ndjson", ".json"}


def export_requests(study: StudyFolder, folder: Path, models: Sequence[str] = ()) -> dict[str, int]:
    """Write the waiting requests, or those of some models. Returns what was written, in counts."""
    waiting, wanted = WaitingRequests(study), {study.registry.find(name).name for name in models}
    requests = [each for each in waiting.unanswered() if not wanted or each.model in wanted]
    if not requests:
        raise ReeltextError(
            "No request is waiting. Name a model such as offline/NAME in `build` or `evaluate`."
        )
    pictures = dict.fromkeys(name for request in requests for name in request.pictures)
    if not all((waiting.pictures / name).exists() for name in pictures):
        raise ReeltextError("Some pictures have left the cache. Repeat the command that asked.")
    claim_folder(folder, REQUESTS_FILE)
    known = _receipts(study)
    if new := [each.receipt for each in requests if each.receipt.id not in known]:
        append_record(_receipts_file(study), _RECEIPTS.dump_python(new, mode="json"))
    # Named by their content, equal pictures are stored once, however they came about.
    paths = {name: f"pictures/{file_hash(waiting.pictures / name)[:16]}.jpg" for name in pictures}
    lines = (json.dumps(_exported(each, paths), ensure_ascii=False) + "\n" for each in requests)
    write_text(folder / REQUESTS_FILE, "".join(lines))
    for name, path in paths.items():
        if not (folder / path).exists():
            with replacing(folder / path) as scratch:
                shutil.copyfile(waiting.pictures / name, scratch)
    return {"requests": len(requests), "pictures": len(set(paths.values()))}


def import_replies(
    study: StudyFolder, path: Path, *, dry_run: bool = False
) -> tuple[dict[str, int], list[Problem]]:
    """Store the replies in a file, or in a folder's files whose names start with `replies`.

    Returns how many were new and how many were stored already, and the rows that were refused.
    A stored reply is never replaced, since items and scores may rest on it.
    """
    receipts, problems, repeated = _receipts(study), [], 0
    stores = {r.fingerprint: AnswerStore(study.paid / r.fingerprint) for r in receipts.values()}
    new: dict[Receipt, Answer] = {}
    with FileLock(study.paid / ".replies.lock"):
        for file, row in _rows(path):
            try:
                if (answer := _answer(file, row)) is None:
                    continue
                receipt = _receipt(row, receipts, answer)
                stored = stores[receipt.fingerprint].in_log(receipt.log).get(receipt.key)
                earlier = stored.answer if stored else new.get(receipt)
                if earlier and earlier.reply != answer.reply:
                    raise BadCell("this request already has another reply, which stays")
            except BadCell as error:
                problems.append(Problem(f"{file.name}, line {row.line}", str(error)))
                continue
            if earlier:
                repeated += 1
            else:
                new[receipt] = answer
        packs: dict[tuple[str, str], dict[str, Outcome]] = defaultdict(dict)
        for receipt, answer in new.items():
            outcome = Outcome(answer, receipt.times, receipt.fit)
            packs[receipt.fingerprint, receipt.log][receipt.key] = outcome
        for (fingerprint, log), outcomes in () if dry_run else packs.items():
            stores[fingerprint].add_to_log(log, outcomes)
    return {"replies": len(new), "already_stored": repeated}, problems


def _exported(request: WaitingRequest, paths: dict[str, str]) -> dict[str, object]:
    optional = {
        "system_prompt": request.system_prompt,
        "captions": request.captions if any(request.captions) else None,
        "schema": request.schema,
    }
    return {
        "id": request.receipt.id,
        "model": request.model,
        "purpose": request.purpose,
        "pictures": [paths[name] for name in request.pictures],
        "prompt": request.prompt,
        "max_tokens": request.max_tokens,
    } | {name: value for name, value in optional.items() if value}


def _receipts_file(study: StudyFolder) -> Path:
    """The log of exported requests. It is in `paid/`, since a reply may outlast the cache."""
    return study.paid / "exported.log"


def _receipts(study: StudyFolder) -> dict[str, Receipt]:
    records = read_records(_receipts_file(study))
    return {each.id: each for record in records for each in _RECEIPTS.validate_python(record)}


def _rows(path: Path) -> Iterator[tuple[Path, SheetRow]]:
    files = [path]
    if path.is_dir():
        files = sorted(
            f for f in path.iterdir() if f.is_file() and f.name.lower().startswith("replies")
        )
    if not (files and path.exists()):
        raise ReeltextError(
            f"There are no replies at {path}. Name a table with the columns `id` and `reply`, "
            "or a folder that holds one as replies.jsonl."
        )
    for file in files:
        yield from ((file, row) for row in read_rows(file, [_ID_COLUMN, _REPLY_COLUMN]))


def _answer(file: Path, row: SheetRow) -> Answer | None:
    """The answer in a row of replies; None for a null or an empty cell that no status explains."""
    given, written = row.cells.get("reply"), row.text("status").lower() or "ok"
    status = _STATUSES.get(written)
    if given is None or (given == "" and file.suffix.lower() not in _JSON_SUFFIXES):
        return Answer(status, engine="offline") if status and status != "ok" else None
    if not status:
        raise BadCell(f"status: {written[:40]!r} is unknown. Write {', '.join(_STATUSES)}")
    is_structured = isinstance(given, dict | list)
    reply = (
        json.dumps(given, ensure_ascii=False)
        if is_structured
        else row.parse("reply", parse_reply).strip()
    )
    return vetted(Answer("refused" if is_refusal(reply) else status, reply, engine="offline"))


def _receipt(row: SheetRow, receipts: dict[str, Receipt], answer: Answer) -> Receipt:
    if not (receipt := receipts.get(row.text("id").lower())):
        raise BadCell(f"this study exported no request with the id {row.text('id')[:40]!r}")
    if receipt.wants_json and answer.status != "refused" and not holds_json_object(answer.reply):
        raise BadCell("the request has a schema, but the reply holds no whole JSON object")
    return receipt
