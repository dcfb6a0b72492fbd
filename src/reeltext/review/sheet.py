"""Review in a spreadsheet: export items, and import the decisions written beside them."""

import json
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Any

from reeltext.errors import ReeltextError
from reeltext.review.decisions import Decision
from reeltext.review.forms import FORMS, TAGS, Form, changes, fields_of
from reeltext.review.items import ReviewItem, ReviewItems
from reeltext.review.sample import doubt_of, draw_sample, place_in_queue
from reeltext.review.session import Conflict, ReviewSession
from reeltext.study.folder import StudyFolder
from reeltext.study.sheets import SheetRow, is_computed, read_rows, write_csv
from reeltext.study.table import Field
from reeltext.study.tables import QUESTIONS, Table
from reeltext.study.user_tables.cells import BadCell, parse_answers

_PROBLEMS_NAMED = 10


def export_sheet(study: StudyFolder, path: Path, table: Table[Any] = QUESTIONS) -> int:
    """Write a table's items as CSV, in the order of review. Returns how many."""
    if path.suffix.lower() != ".csv":
        raise ReeltextError(f"{path} would hold CSV. Give it a name that ends in .csv.")
    if path.exists():
        raise ReeltextError(f"{path} exists, and may hold decisions. Remove it, or name another.")
    entries, form = ReviewItems(study), FORMS[table.name]
    entries.refresh()
    listed = [entry for entry in entries.by_handle.values() if entry.form is form]
    sample = draw_sample(listed, study.settings.seed)
    listed.sort(key=lambda entry: place_in_queue(entry, sample, ""))
    rows = (
        {
            **{f.name: _cell(f, getattr(entry.item, f.name)) for f in fields_of(form)},
            "video_id": entry.video.video_id,
            "doubt": doubt_of(entry),
            "sampled": "yes" if entry.handle in sample else None,
            "state": entry.state,
            "key": f"{entry.handle}-{entry.version}",
        }
        for entry in listed
    )
    names = [field.name for field in fields_of(form)]
    write_csv(path, ["decision", *names, "video_id", "doubt", "sampled", "state", "key"], rows)
    return len(listed)


def import_sheet(study: StudyFolder, path: Path, reviewer: str) -> Counter[str]:
    """Record a sheet's decisions, all or none, and count them by action.

    A decision that is already in force is skipped, so a sheet can be imported as work goes on.
    """
    session, rows = ReviewSession(study, reviewer), read_rows(path, ["decision", "key"])
    decisions: dict[str, Decision] = {}
    problems = []
    with session.open():
        for row in rows:
            try:
                decision = _decision(session, row)
                if decision and decisions.setdefault(decision.handle, decision) is not decision:
                    raise ReeltextError("An earlier row decides on this item. Keep one of them.")
            except ReeltextError as error:
                fix = " Clear its decision, or export again." if isinstance(error, Conflict) else ""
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
    entry = session.find(handle)
    if action == "reject":
        return None if entry.state == "rejected" else session.reject(session.find(handle, version))
    changed = _changed(entry, row)
    if not changed and entry.state not in {"unreviewed", "rejected"}:
        return None
    if entry.version != version and _repeats(entry, row):
        return None
    decision = session.keep(session.find(handle, version), _written(entry.form, row, entry))
    if decision.action == "edit" and action == "accept":
        raise ReeltextError(f"It accepts the item but changes {changed}. Write edit, or undo that.")
    return decision


def _repeats(entry: ReviewItem, row: SheetRow) -> bool:
    """Whether a row asks for the latest edit again, which other fields have followed."""
    if not entry.history or not ((last := entry.history[-1]).before and last.after):
        return False
    before = asdict(entry.form.adapter.validate_python(last.before))
    asked = changes(entry.form, _written(entry.form, row, entry), before, entry.video)
    return bool(asked) and all(getattr(entry.item, name) == value for name, value in asked.items())


def _addition(session: ReviewSession, row: SheetRow) -> Decision | None:
    form = max(FORMS.values(), key=lambda form: _fit(form, row))
    name = row.text("video_id")
    video = next((v for v in session.entries.videos.values() if v.video_id == name), None)
    if video is None:
        raise ReeltextError(f"No video is named {name[:80]!r}. Copy a video_id from another row.")
    decision = session.add(form, video, _written(form, row, None))
    return None if session.exists(decision) else decision


def _fit(form: Form, row: SheetRow) -> tuple[int, int]:
    """A sheet is of the form of which it has the most columns, and lacks the fewest."""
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
