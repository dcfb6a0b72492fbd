"""Fills the item store from the tables, with each item as it was before review."""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import polars as pl

from reeltext.files import content_key
from reeltext.study.migrations.format_1.old_study import OldStudy, Record, write_parquet
from reeltext.study.migrations.format_1.settings import given_settings
from reeltext.study.sheets import read_rows
from reeltext.study.user_tables.cells import BadCell, parse_yes_no

_FUNNELS = {"key_frames": "frame_funnel", "draft_questions": "question_funnel"}
_REFERENCES = ("dynamics_references", "frame_references")
_NOT_GENERATED = ("questions", "clip_captions", "moments")
_MODEL_ERROR = "model error; the next run retries"


def are_lost(old: OldStudy, root: Path) -> bool:
    """Whether answers were paid for on videos whose generated questions are in no table."""
    if not any(log.stem != "text" for log in root.glob("paid/*/*.jsonl")):
        return False
    if not old.videos:
        manifest = root / "videos.csv"
        has_tables = any(old.tables.glob("*questions/domain=*/data.parquet"))
        is_listed = manifest.exists() and _lists_a_video_to_build(manifest)
        return is_listed or has_tables
    return any(
        video["build"] and any(root.glob(f"paid/*/{video['key']}.jsonl"))
        for domain, videos in old.videos.items()
        if all(old.frame(table, domain) is None for table in ("draft_questions", "questions"))
        for video in videos.values()
    )


def _lists_a_video_to_build(manifest: Path) -> bool:
    rows = (row for row in read_rows(manifest, [("source", "url", "path")]) if not row.is_total)
    try:
        return any(row.parse("build", parse_yes_no) is not False for row in rows)
    except BadCell:  # It may be one to build, and stopping loses nothing.
        return True


def store_items(old: OldStudy, root: Path, settings_text: str) -> None:
    """Write a file for each table and each video that the last build got to."""
    settings, originals = given_settings(settings_text), _originals(root / "reviews")
    for domain, videos in old.videos.items():
        funnels = {name: _by_video(old.rows(name, domain)) for name in _FUNNELS.values()}
        questions = _by_video(old.rows("questions", domain))
        samples = old.frame("frames", domain)
        unread = set() if samples is None else videos.keys() - set(samples["video_id"])
        for table, source in _item_tables(old, domain):
            if (frame := old.frame(source, domain)) is None:
                continue
            rows, imported = _by_video(frame.to_dicts()), _imported_ids(old, source)
            for name, video in videos.items():
                file = root / "items" / table / f"{video['key']}.parquet"
                was_built = funnels["question_funnel"].get(name) or rows.get(name)
                if file.exists() or not (video["build"] and was_built):
                    continue
                own = rows[name]
                if source not in _FUNNELS:
                    own = _unreviewed(own, originals[source, video["key"]], imported)
                funnel = funnels[_FUNNELS[table]][name] if table in _FUNNELS else []
                has_error = any(count["reason"] == _MODEL_ERROR for count in funnel)
                origin = {
                    "state": "provisional" if has_error or name in unread else "final",
                    "settings": settings,
                    "funnel": funnel,
                    "frame_size": (video["width"], video["height"]),
                }
                if table not in (*_FUNNELS, *_REFERENCES):
                    origin["questions"] = {row["id"]: _content(row) for row in questions[name]}
                stored = pl.DataFrame(own, schema=frame.schema).drop("domain")
                write_parquet(file, stored, {"reeltext": json.dumps(origin)})


def _item_tables(old: OldStudy, domain: str) -> Iterator[tuple[str, str]]:
    """Each table of the store, with the old table that it is filled from."""
    has_drafts = old.frame("draft_questions", domain) is not None
    yield "key_frames", "key_frames"
    yield "draft_questions", "draft_questions" if has_drafts else "questions"
    for folder in sorted(old.tables.iterdir()):
        file = folder / f"domain={domain}" / "data.parquet"
        if folder.name not in (*_FUNNELS, *_NOT_GENERATED) and file.exists():
            with suppress(pl.exceptions.PolarsError):  # Any other table is rebuilt.
                if folder.name in _REFERENCES or "generator" in pl.read_parquet_schema(file):
                    yield folder.name, folder.name


def _unreviewed(
    rows: list[Record], originals: dict[str, Record], imported: set[str]
) -> list[Record]:
    """A video's generated items, with those that were edited or rejected put back."""
    items = {row["id"]: row for row in rows} | originals
    return [
        item
        for item in items.values()
        if item["generator"] != "reviewer" and item["id"] not in imported
    ]


def _originals(reviews: Path) -> dict[tuple[str, str], dict[str, Record]]:
    """By table and video key, each reviewed item as its first reviewer found it."""
    decisions = []
    for log in reviews.glob("[!.]*.jsonl"):
        for line in log.read_bytes().splitlines():
            with suppress(ValueError, TypeError):  # A damaged line is named by every build.
                decisions += [each for each in json.loads(line) if isinstance(each, dict)]
    found: dict[tuple[str, str], dict[str, Record]] = defaultdict(dict)
    for decision in sorted(decisions, key=lambda each: each.get("at", 0)):
        if before := decision.get("before"):
            found[decision["table"], decision["video_key"]].setdefault(
                before["id"], {"tags": []} | before
            )
    return found


def _imported_ids(old: OldStudy, table: str) -> set[str]:
    ids: set[str] = set()
    for file in old.root.glob(f"imports/{table}/*.parquet"):
        with suppress(pl.exceptions.PolarsError):
            ids.update(pl.read_parquet(file, columns=["id"], glob=False)["id"])
    return ids


def _content(question: Record) -> str:
    said = (question[name] for name in ("question", "answers", "time", "start"))
    return content_key(*said, question.get("tags") or [])


def _by_video(rows: list[Record]) -> dict[str, list[Record]]:
    by_video = defaultdict(list)
    for row in rows:
        by_video[row["video_id"]].append(row)
    return by_video
