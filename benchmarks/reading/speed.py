"""Times the reader against stock RapidOCR at 1 fps, and counts what each finds."""

import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from benchmarks.process import run_module
from benchmarks.reading import sides
from benchmarks.reading.labels import Label, lines_found
from benchmarks.reading.timeline import TEXT_SIZES, WordCounts, recipe_for
from reeltext.errors import ReeltextError
from reeltext.progress import say
from reeltext.text.engines.catalog import EngineChoice
from reeltext.text.span import Span
from reeltext.text.timeline import read_video
from reeltext.video.probe import probe
from reeltext.video.render import render_video

_SPANS = TypeAdapter(list[Span])
_SEED = 101
Read = list[list[Span]]
"""The spans of each video."""


def measure_reading(
    videos: Sequence[Path], threads: int, labels: Sequence[Label] = ()
) -> dict[str, Any]:
    """Each side has its default settings. Stock computes in float32."""
    require_stock()
    seconds = sum(probe(video).duration for video in videos)
    spans, costs = {}, {}
    for side in sides.SIDES:
        spans[side], costs[side] = _run(side, threads, videos)
    speedups = {
        f"{name}{suffix}": costs["stock"][unit] / costs[side][unit]
        for name, side in (
            ("speedup", "reeltext_float32"),
            ("speedup_at_default_precision", "reeltext"),
        )
        for suffix, unit in (("", "wall_s"), ("_in_cpu_time", "cpu_s"))
    }
    figures = {"videos": len(videos), "video_seconds": round(seconds), "threads": threads}
    return figures | costs | speedups | (_lines_found(videos, spans, labels) if labels else {})


def _lines_found(
    videos: Sequence[Path], spans: Mapping[str, Read], labels: Sequence[Label]
) -> dict[str, Any]:
    """Also with the languages that the labels name, for which those videos are read again."""
    names = [video.name for video in videos]
    read = {side: dict(zip(names, spans[side], strict=True)) for side in ("stock", "reeltext")}
    read["languages_given"] = dict(read["reeltext"])
    for video in videos:
        if codes := sorted({x.language for x in labels if x.language and x.video == video.name}):
            read["languages_given"][video.name] = read_video(
                video, EngineChoice().adding(*codes)
            ).spans
    return {f"{side}_lines": lines_found(labels, each) for side, each in read.items()}


def measure_true_words(threads: int) -> dict[str, Any]:
    """How many of the words of rendered videos each side finds."""
    require_stock()
    with tempfile.TemporaryDirectory() as folder:
        videos = {Path(folder) / f"{size}px.mp4": recipe_for(_SEED, size) for size in TEXT_SIZES}
        truths = [render_video(path, recipe) for path, recipe in videos.items()]
        counts = {side: WordCounts() for side in ("stock", "reeltext")}
        for side, count in counts.items():
            for spans, truth in zip(_run(side, threads, list(videos))[0], truths, strict=True):
                count.add(spans, truth)
    found = {f"{side}_found": count.found for side, count in counts.items()}
    return {"true_words": counts["stock"].shown, **found}


def _run(side: str, threads: int, videos: Sequence[Path]) -> tuple[Read, dict[str, float]]:
    say(f"Timing {side}")
    output, cost = run_module(sides.__name__, side, threads, *videos)
    return [_SPANS.validate_json(line) for line in output.splitlines()], cost


def require_stock() -> None:
    if missing := EngineChoice("rapidocr-legacy").lacks():
        raise ReeltextError(f"This benchmark needs {missing}.")
