"""Stores the parts of requests that format 1 planned anew from the text of the videos.

Those are the frames of guided models, and the wordings of questions in joined videos. Today's
reader would give others, so they are taken from the predictions that were made with them.
"""

import json
import math
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from random import Random

import polars as pl

from reeltext.files import append_record, content_key, read_records
from reeltext.study.migrations.format_1.old_study import OldStudy, Record, write_parquet

_GUIDANCE = {"frames": 4, "least_frames": 1, "gap_seconds": 0.0, "encoder": None, "ocr_text": True}
_READING = re.compile(r"\nReference OCR token: .*\"|^Reference OCR token: .*\"\n")
_IN_THE_CLIP = "In the clip that shows {scene}: "
_CLIPS = {"video_id": pl.String, "joined_key": pl.String, "domain": pl.String}
_WORDINGS = dict.fromkeys(
    ("id", "video_id", "joined_key", "original", "question", "grounding_question"), pl.String
)


def store_guided_frames(old: OldStudy, root: Path) -> None:
    timeline = tomllib.loads((old.root / "study.toml").read_text("utf-8-sig")).get("timeline", {})
    for domain, videos in old.videos.items():
        choices = defaultdict(list)
        for task in old.tasks():
            for model, rows in old.by_model(f"{task}_predictions", domain):
                for row in rows:
                    if row["video_id"] in videos and (choice := _choice(model, row, timeline)):
                        choices[videos[row["video_id"]]["key"]].append(choice)
        for key, pack in choices.items():
            log = root / "items" / "guided_frames" / f"{key}.jsonl"
            if pack not in read_records(log):
                append_record(log, pack)


def _choice(model: str, row: Record, timeline: Record) -> Record | None:
    guidance = json.loads(row["settings"] or "{}").get("model", {}).get("guided")
    if guidance is None or row["status"] == "error" or model.endswith("+no-frames"):
        return None
    chosen = {name: guidance.get(name, default) for name, default in _GUIDANCE.items()}
    given = {f"guided.{name}": value for name, value in chosen.items() if value != _GUIDANCE[name]}
    given |= {f"timeline.{name}": value for name, value in timeline.items()}
    values = {f"guided.{name}": value for name, value in chosen.items()} | given
    return {
        "model": model,
        "id": row["id"],
        "window_minutes": None if model.endswith("+evidence") else row["window_minutes"],
        "settings": {"values": values, "given": sorted(given)},
        "plain_prompt": _READING.sub("", row["prompt"], count=1),
        "prompt": row["prompt"],
        "times": row["times"],
        "crops": row["crops"],
        "request_key": row["request_key"],
    }


def store_joins(old: OldStudy, root: Path, settings_text: str) -> None:
    """Write the two tables of joined videos, and store the wordings that were asked."""
    settings = tomllib.loads(settings_text)
    if not (minutes := settings.get("join", {}).get("minutes")):
        return
    for domain, videos in old.videos.items():
        clips = [video for video in videos.values() if video["build"] and video["split"] == "test"]
        joined_keys = dict(_joined_keys(clips, 60 * minutes, settings.get("seed", 0)))
        wordings = pl.DataFrame(list(_wordings(old, root, domain, joined_keys)), schema=_WORDINGS)
        for (name,), own in wordings.partition_by("video_id", as_dict=True).items():
            file = root / "items" / "joined_questions" / f"{videos[str(name)]['key']}.parquet"
            write_parquet(file, own, {"reeltext": "{}"})
        order = [(name, key, domain) for name, key in joined_keys.items()]
        for table, frame in {
            "joined_clips": pl.DataFrame(order, schema=_CLIPS, orient="row"),
            "joined_questions": wordings.with_columns(domain=pl.lit(domain)),
        }.items():
            write_parquet(root / "tables" / table / f"domain={domain}" / "data.parquet", frame)


def _joined_keys(clips: list[Record], seconds: float, seed: int) -> Iterator[tuple[str, str]]:
    """Each clip's id, in the order of play, with the key of the joined video that it is in."""
    short = [clip for clip in clips if clip["duration"] < seconds]
    groups: list[list[Record]] = [[]]
    length = 0.0
    for clip in sorted(short, key=lambda clip: Random(f"{seed}/{clip['key']}").random()):
        if length >= seconds:
            groups.append([])
            length = 0.0
        groups[-1].append(clip)
        length += clip["duration"]
    if length < seconds and len(groups) > 1:
        rest = groups.pop()
        groups[-1] += rest
    for group in (group for group in groups if len(group) > 1):
        key = content_key(
            [(clip["key"], 0.0, float(math.ceil(clip["duration"]))) for clip in group]
        )
        yield from ((clip["video_id"], key) for clip in group)


def _wordings(old: OldStudy, root: Path, domain: str, keys: dict[str, str]) -> Iterator[Record]:
    """A question that the tables say nothing of is left for the next build to word."""
    stores = (root / "paid", root / "cache" / "answers")
    asked = {key for key in keys.values() if any(any(s.glob(f"*/{key}.jsonl")) for s in stores)}
    prompts, scored = defaultdict(list), defaultdict(set)
    for task in ("needle", "grounding"):
        for _model, rows in old.by_model(f"{task}_predictions", domain):
            for row in rows:
                prompts[row["id"]].append(row["prompt"])
    # Scores have a row for every question that could be asked, even after a sample.
    for _model, rows in old.by_model("needle_scores", domain):
        for row in rows:
            scored[keys.get(row["video_id"])].add(row["id"])
    for question in old.rows("questions", domain):
        if (key := keys.get(question["video_id"])) not in asked:
            continue
        texts = question["question"], question["grounding_question"]
        prefix, own = _IN_THE_CLIP.format(scene=question.get("scene")), prompts[question["id"]]
        wording: tuple[str | None, str | None]
        if any(text and prefix + text in prompt for text in texts for prompt in own):
            wording = prefix + texts[0], texts[1] and prefix + texts[1]
        elif any(text and text in prompt for text in texts for prompt in own):
            wording = texts
        elif scored[key] and question["id"] not in scored[key] and _is_as_generated(question):
            wording = None, None
        else:
            continue
        yield {"id": question["id"], "video_id": question["video_id"], "joined_key": key} | {
            "original": content_key(*texts),
            "question": wording[0],
            "grounding_question": wording[1],
        }


def _is_as_generated(question: Record) -> bool:
    """Any other may have come after the last scores, and be missing from them for that reason."""
    return question["generator"] != "import" and question["review"] in {"unreviewed", "accepted"}
