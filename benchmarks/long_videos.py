"""A default build of each video, against decoding it and against stock RapidOCR at 1 fps."""

import time
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.process import Cost, run_module, run_program
from benchmarks.reading.labels import Label, is_found
from benchmarks.reading.speed import require_stock
from reeltext.errors import ReeltextError
from reeltext.files import read_cached, write_cached
from reeltext.progress import say
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import add_sources
from reeltext.study.records import Video
from reeltext.study.tables import QUESTIONS, TEXT_SPANS

Figures = dict[str, Any]
_DECODE = "ffmpeg -nostdin -v error -threads 1 -i {} -map 0:v:0 -fps_mode passthrough -f null -"
_ADDED_UP = ("video_s", "decode_s", "stock_s", "build_s", "wall_s", "questions", "found", "labels")


def measure_long_videos(
    videos: Sequence[Path], work: Path, labels: Sequence[Label], stock_frames: int
) -> list[Figures]:
    """A row for each video, and one for all. Times are CPU seconds, but for `wall_s`.

    The videos join the study in `work` one at a time. What is measured is saved there, so a run
    that was stopped goes on where it was.
    """
    require_stock()
    study, rows = StudyFolder.create(work), []
    for path in videos:
        file = work / "benchmark" / f"{path.name}.json"
        saved = read_cached(file) or {}
        if not saved.get("is_built"):
            say(f"Building {path.name}")
            add_sources(study, [str(path)], path.resolve().parent.name)
            saved = {"is_built": True, "build": _build(study, file, saved.get("build"))}
            write_cached(file, saved)
        video = _video_at(study, path)
        if "decode_s" not in saved:
            decode = [word.format(path.resolve()) for word in _DECODE.split()]
            saved["decode_s"] = run_program(*decode)[1]["cpu_s"]
            saved["stock_s"] = _stock_seconds(study, video, stock_frames)
            write_cached(file, saved)
        rows.append(_row(study, video, path.name, saved, labels))
    total = {name: round(sum(row[name] for row in rows), 2) for name in _ADDED_UP}
    total |= {"peak_mb": max(row["peak_mb"] for row in rows), "video": "all", "missed": []}
    return [_with_ratios({name: row[name] for name in rows[0]}) for row in [*rows, total]]


def _build(study: StudyFolder, file: Path, earlier: Cost | None) -> Cost:
    """A build resumes after a kill, so what was spent before the kill is counted too."""

    def with_earlier(cost: Cost) -> Cost:
        before = earlier or dict.fromkeys(cost, 0.0)
        total = {name: round(cost[name] + before[name], 2) for name in ("wall_s", "cpu_s")}
        return total | {"peak_mb": max(cost["peak_mb"], before["peak_mb"])}

    def save(cost: Cost) -> None:
        write_cached(file, {"build": with_earlier(cost)})

    return with_earlier(run_module("reeltext", "build", "--study", study.root, watch=save)[1])


def _video_at(study: StudyFolder, path: Path) -> Video:
    for video in study.usable_videos().values():
        if (study.root / video.path).samefile(path):
            return video
    raise ReeltextError(f"{path} could not be built. `reeltext status` says why.")


def _stock_seconds(study: StudyFolder, video: Video, count: int) -> float:
    """OCR alone for one frame a second, scaled from `count` frames that are evenly spread."""
    times = ((np.arange(count) + 0.5) * video.duration / count).tolist()
    stock, seconds = _stock(), 0.0
    for frame in study.file_of(video).frames_at(times):
        pixels, began = np.ascontiguousarray(np.asarray(frame)[..., ::-1]), time.process_time()
        stock(pixels)
        seconds += time.process_time() - began
    return round(seconds / count * video.duration, 2)


@cache
def _stock() -> Any:
    import onnxruntime
    from rapidocr_onnxruntime import RapidOCR

    onnxruntime.disable_telemetry_events()
    stock = RapidOCR(intra_op_num_threads=1)
    stock(np.zeros((360, 640, 3), np.uint8))  # The first call is slower.
    return stock


def _row(
    study: StudyFolder, video: Video, name: str, saved: Figures, labels: Sequence[Label]
) -> Figures:
    spans = TEXT_SPANS.rows(study.frame(TEXT_SPANS).filter(video_id=video.video_id))
    own = [label for label in labels if label.video == name]
    missed = [label.text for label in own if not is_found(label, spans)]
    return {
        "video": name,
        "video_s": round(video.duration),
        "decode_s": saved["decode_s"],
        "stock_s": saved["stock_s"],
        "build_s": saved["build"]["cpu_s"],
        "wall_s": saved["build"]["wall_s"],
        "peak_mb": saved["build"]["peak_mb"],
        "questions": len(study.frame(QUESTIONS).filter(video_id=video.video_id)),
        "found": len(own) - len(missed),
        "labels": len(own),
        "missed": missed,
    }


def _with_ratios(row: Figures) -> Figures:
    return row | {
        "times_decoding": round(row["build_s"] / max(row["decode_s"], 0.01), 2),
        "faster_than_stock": round(row["stock_s"] / row["build_s"], 2),
    }
