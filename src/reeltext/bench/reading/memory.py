"""Peak memory of building questions from a long video, against a short one."""

import multiprocessing
import resource
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NoReturn

from reeltext.asking.request import Request
from reeltext.files import write_text
from reeltext.ingest.timeline import index_frames, read_text
from reeltext.ingest.videos import ingest
from reeltext.progress import say
from reeltext.steps.questions import draft_questions, finish_questions, select_key_frames
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import add_sources
from reeltext.video.render import Recipe, render_video

TARGETS = {"peak_mb": 2000, "ratio": 1.5}
_DOMAIN = "slides"
_SLIDE_SECONDS = 30


def measure_memory(
    minutes: tuple[float, float] = (6, 60), size: tuple[int, int] = (1920, 1080)
) -> dict[str, Any]:
    """Render a short and a long video of slides, and build each in a process of its own."""
    runs = []
    for length in minutes:
        recipe = Recipe(
            seconds=60 * length, size=size, fps=1, kinds=("slide",), scene_seconds=_SLIDE_SECONDS
        )
        with tempfile.TemporaryDirectory() as folder:
            video = Path(folder) / "slides.mp4"
            say(f"Rendering {length:g} minutes of slides")
            render_video(video, recipe)
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as child:
                runs.append({"minutes": length, **child.submit(_build, video).result()})
    short, long = runs
    ratio = long["peak_mb"] / short["peak_mb"]
    return {
        "size": list(size),
        "short": short,
        "long": long,
        "ratio": ratio,
        "targets": TARGETS,
        "met": long["peak_mb"] < TARGETS["peak_mb"] and ratio <= TARGETS["ratio"],
    }


def _build(video: Path) -> dict[str, float]:
    write_text(video.parent / "study" / "study.toml", "questions.scenes = false\n")
    study = StudyFolder(video.parent / "study")
    add_sources(study, [str(video)], _DOMAIN)
    ingest(study, _DOMAIN)
    samples, spans = index_frames(study, _DOMAIN), read_text(study, _DOMAIN)
    select_key_frames(study, _DOMAIN, _no_model)
    draft_questions(study, _DOMAIN, _no_model)
    questions = finish_questions(study, _DOMAIN)
    return {
        "samples": len(samples),
        "spans": len(spans),
        "questions": len(questions),
        "peak_mb": round(_peak_bytes() / 1e6),
    }


def _no_model(model: str, requests: Sequence[Request], label: str) -> NoReturn:
    raise AssertionError(f"The default settings write questions with no model, yet asked {model}.")


def _peak_bytes() -> int:
    if sys.platform == "linux":
        # There `getrusage` would report the parent's peak, which a child inherits.
        status = Path("/proc/self/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) * 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
