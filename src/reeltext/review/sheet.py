"""Review in a spreadsheet: export items, and import the decisions written beside them."""

import json
from collections import Counter
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from reeltext.errors import ReeltextError
from reeltext.review.decisions import Decision
from reeltext.review.double import blinded, double_share, draw_double
from reeltext.review.forms import FORMS, TAGS, Form, changes, fields_of
from reeltext.review.items import ReviewItem, ReviewItems
from reeltext.review.sample import doubt_of, draw_sample, place_in_queue
from reeltext.review.session import Outdated, ReviewSession
from reeltext.study.folder import StudyFolder
from reeltext.study.sheets import SheetRow, is_computed, read_rows, write_csv
from reeltext.study.table import Field
from reeltext.study.tables import QUESTIONS, Table
from reeltext.study.user_tables.cells import BadCell, parse_answers

_PROBLEMS_NAMED = 10


def export_sheet(
    study: StudyFolder, path: Path, table: Table[Any] = QUESTIONS, reviewer: str = ""
) -> int:
    """Write a table's items as CSV, in the order of review. Returns how many.

    In the double share, a first verdict is left out unless it is `reviewer`'s own.
    """
    if path.suffix.lower() != ".csv":
        raise ReeltextError(f"{path} would hold CSV. Give it a name that ends in .csv.")
    if path.exists():
        raise ReeltextError(f"{path} exists, and may hold decisions. Remove it, or name another.")
    entries, form = ReviewItems(study), FORMS[table.name]
    entries.refresh()
    listed = [entry for entry in entries.by_handle.values() if entry.form is form]
    double = draw_double(listed, double_share(study), study.settings.seed)
    listed = [blinded(entry, reviewer) if entry.handle in double else entry for entry in listed]
    sample = draw_sample(listed, study.settings.seed)
    listed.sort(key=lambda entry: place_in_queue(entry, sample, ""))
    rows = (
        {
            **{f.name: _cell(f, getattr(entry.item, f.name)) for f in fields_of(form)},
            "video_id": entry.video.video_id,
            "doubt": doubt_of(entry),
            "sampled": "yes" if entry.handle in sample else None,
            "double": "yes" if entry.handle in double else None,
            "state": entry.state,
            "key": f"{entry.handle}-{entry.version}",
        }
        for entry in listed
    )
    names = [field.name for field in fields_of(form)]
    about = ["video_id", "doubt", "sampled", "double", "state", "key"]
    write_csv(path, ["decision", *names, *about], rows)
    return len(listed)


def import_sheet(study: StudyFolder, path: Path, reviewer: str) -> Counter[str]:
    """Record a sheet's decisions, all or none, and count them by action.

    A row that was imported before is skipped, so a sheet can be imported as work goes on. Where
    another reviewer has decided since the export, both verdicts are kept.
    """
    session, rows = ReviewSession(study, reviewer), read_rows(path, ["decision", "key"])
    decisions: dict[str, Decision] = {}
    problems = []
    with session.open():
        for row in (row for row in rows if not row.is_total):
            try:
                decision = _decision(session, row)
                if decision and decisions.setdefault(decision.handle, decision) is not decision:
                    raise ReeltextError("An earlier row decides on this item. Keep one of them.")
            except ReeltextError as error:
                fix = " Clear its decision, or export again." if isinstance(error, Outdated) else ""
                problems.append(f"Line {row.line}: {error}{fix}")
        if problems:
            more = len(problems) - _PROBLEMS_NAMED
            named = " ".join(problems[:_PROBLEMS_NAMED]) + (
                f" And {more} more." if more > 0 else ""
            )
            raise ReeltextError(f"Nothing was imported from {path}. {named}")
        session.save(list(decisions.values()))
    return Counter(decision.action for decision in decisions.values())


def _decision(session: ReviewSession, row: SheetRow) -> Decision | None:
    action = row.text("decision").lower()
    handle, _, version = row.text("key").partition("-")
    if action == "add":
        return _addition(session, row)
    if action not in {"", "accept", "edit", "reject"}:
        raise ReeltextError(f"{action[:40]!r} is no decision. Write accept, edit, reject or add.")
    if not handle:
        raise ReeltextError("It has no key. Restore the key, or write add for a new item.")
    if not action:
        entry = session.entries.by_handle.get(handle)
        if entry and entry.version == version and (changed := _changed(entry, row)):
            raise ReeltextError(f"It changes {changed} with no decision. Write edit, or undo that.")
        return None
    seen = _as_exported(session, handle, version)
    if action == "reject":
        decision = None if seen.state == "rejected" else session.reject(seen)
    elif (changed := _changed(seen, row)) or seen.state in {"unreviewed", "rejected", "conflict"}:
        decision = session.keep(seen, _written(seen.form, row, seen))
        if decision.action == "edit" and action == "accept":
            raise ReeltextError(
                f"It accepts the item but changes {changed}. Write edit, or undo that."
            )
    else:
        decision = None
    return decision if decision and _is_new(session, decision, seen) else None


def _as_exported(session: ReviewSession, handle: str, version: str) -> ReviewItem:
    """The item as the sheet showed it, without the decisions that were made since."""
    if entry := session.entries.by_handle.get(handle):
        for count in range(len(entry.history), -1 if entry.original else 0, -1):
            if (earlier := replace(entry, history=entry.history[:count])).version == version:
                return earlier
    return session.find(handle, version)


def _is_new(session: ReviewSession, decision: Decision, seen: ReviewItem) -> bool:
    """Whether a row was not imported before. Refuses to undo the reviewer's own later work."""
    since = session.entries.by_handle[seen.handle].history[len(seen.history) :]
    own = [earlier for earlier in since if earlier.reviewer == session.reviewer]
    if own and _content(decision) not in map(_content, own):
        raise Outdated(f"{session.reviewer} has decided otherwise on this item since the export.")
    return not own


def _content(decision: Decision) -> tuple[str | None, set[str]]:
    return decision.wording, set((decision.after or {}).get(TAGS.name, ()))


def _addition(session: ReviewSession, row: SheetRow) -> Decision | None:
    form = max(FORMS.values(), key=lambda form: _fit(form, row))
    name = row.text("video_id")
    video = next((v for v in session.entries.videos.values() if v.video_id == name), None)
    if video is None:
        raise ReeltextError(f"No video is named {name[:80]!r}. Copy a video_id from another row.")
    decision = session.add(form, video, _written(form, row, None))
    return None if session.exists(decision) else decision


def _fit(form: Form, row: SheetRow) -> tuple[int, int]:
    """How well a sheet's row fits a form: by the columns that it has, and then those it lacks."""
    present = sum(field.name in row.cells for field in form.fields)
    return present, present - len(form.fields)


def _changed(entry: ReviewItem, row: SheetRow) -> str:
    written = _written(entry.form, row, entry)
    return " and ".join(changes(entry.form, written, asdict(entry.item), entry.video))


def _written(form: Form, row: SheetRow, entry: ReviewItem | None) -> dict[str, object]:
    return {
        field.name: _read(field, row, getattr(entry.item, field.name) if entry else None)
        for field in fields_of(form)
        if field.name in row.cells
    }


def _read(field: Field, row: SheetRow, current: object) -> object:
    cell = row.text(field.name)
    if field.kind in {"time", "tags"}:
        return cell
    if field.kind != "times" and current not in (cell, (cell,)) and is_computed(cell):
        raise ReeltextError(
            f"The spreadsheet may have rewritten {cell[:40]!r} in {field.name}. "
            'Write what you mean in brackets and quotes, as in ["007"].'
        )
    if field.kind == "text" and not cell.startswith('["'):
        return cell
    try:
        listed = parse_answers(cell)
    except BadCell as error:
        raise ReeltextError(f"{field.label}: {error}.") from error
    return "\n".join(listed) if field.kind == "text" else listed


def _cell(field: Field, value: Any) -> object:
    """Text that a spreadsheet might alter goes in a JSON list, which none does."""
    if value is None:
        return None
    if field.kind == "time":
        return f"{value:.2f}".rstrip("0").rstrip(".")
    if field is TAGS:
        return ", ".join(value)
    if field.kind == "times":
        return [round(time, 2) for time in value]
    texts = [value] if field.kind == "text" else list(value)
    bare = len(texts) == 1 and not (
        is_computed(first := texts[0].strip()) or first.startswith(("'", "["))
    )
    return texts[0] if bare else json.dumps(texts, ensure_ascii=False)
