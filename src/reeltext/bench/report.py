"""How long the report takes to write and to open, for a large study of made-up answers."""

import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any

from PIL import Image

from reeltext.bench.browser import chromium_page
from reeltext.evaluation.results.leaderboard import rank
from reeltext.evaluation.results.statistics import describe_benchmark
from reeltext.files import write_text
from reeltext.study import tables
from reeltext.study.folder import StudyFolder
from reeltext.study.records import Question, Video
from reeltext.study.tags import tags_of
from reeltext.tasks.catalog import TASKS
from reeltext.tasks.rows import Prediction
from reeltext.video.write import write_video
from reeltext.web.report.page import write_report

TARGET_MS = 2000
_DOMAINS, _VIDEOS, _SECONDS, _SIZE = 5, 50, 1200, (320, 180)
_TRIALS = {"needle": (2, 20), "grounding": (None,)}
_PAINTED = """async (selector) => {
  const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  do await painted(); while (!document.querySelector(selector));
  await painted();
  return performance.now();
}"""


def measure_report(questions: int = 5000, models: int = 10) -> dict[str, Any]:
    """Each time in the browser runs from a cold start at that address to the painted view."""
    with tempfile.TemporaryDirectory() as folder, chromium_page() as page:
        study = _study_of(Path(folder), questions, models)
        seconds = {
            "rank_cpu_s": _cpu_seconds(rank, study),
            "write_cpu_s": _cpu_seconds(write_report, study),
            "rewrite_cpu_s": _cpu_seconds(write_report, study),
        }
        cell = "board=needle&model=model-0"
        views = {
            "load_ms": ("", "#leaderboard.current td.score"),
            "questions_ms": (f"#questions?{cell}", ".list tbody tr"),
            "question_ms": (f"#question?{cell}&id={questions - 1}&window=20", ".strip img"),
        }
        loads = {}
        for name, (address, selector) in views.items():
            page.goto("about:blank")
            page.goto((study.report / "index.html").as_uri() + address)
            loads[name] = round(page.evaluate(_PAINTED, selector))
        size = sum(file.stat().st_size for file in study.report.rglob("*.*"))
    return {
        "questions": questions,
        "models": models,
        **seconds,
        "megabytes": round(size / 1e6, 1),
        **loads,
        "met": max(loads.values()) < TARGET_MS,
    }


def _cpu_seconds(step: Callable[[StudyFolder], object], study: StudyFolder) -> float:
    began = time.process_time()
    step(study)
    return round(time.process_time() - began, 2)


def _study_of(folder: Path, questions: int, models: int) -> StudyFolder:
    """The videos are one small file under many names: decoding is not what is measured."""
    study = StudyFolder.create(folder)
    slides = (
        (float(t), Image.new("RGB", _SIZE, (t // 5, 90, 160))) for t in range(0, _SECONDS, 20)
    )
    write_video(folder / "clip.mp4", slides, _SIZE, fps=1)
    clip = Video(video_id="", source="clip.mp4", path="clip.mp4", status="ok", key="clip")
    clip = replace(clip, duration=_SECONDS, width=_SIZE[0], height=_SIZE[1])
    domains = [f"domain-{number}" for number in range(_DOMAINS)]
    write_text(study.manifest_file, "source,domain\n" + "".join(f"{d}.mp4,{d}\n" for d in domains))
    for model in range(models):
        write_text(study.models / f"model-{model}.toml", 'provider = "elsewhere"\nmodel = "none"\n')
    for first, domain in enumerate(domains):
        names = map(str, range(first, _VIDEOS, _DOMAINS))
        videos = (replace(clip, video_id=name, source_hash=name) for name in names)
        study.write(tables.VIDEOS, videos, domain=domain)
        items = [_question(number) for number in range(first, questions, _DOMAINS)]
        study.write(tables.QUESTIONS, items, domain=domain)
        for model in range(models):
            _answer(study, domain, f"model-{model}", items, skill=(model + 1) / (models + 1))
    describe_benchmark(study)
    return study


def _question(number: int) -> Question:
    start = number * 14 % (_SECONDS - 10)
    return Question(
        id=str(number),
        video_id=str(number % _VIDEOS),
        generator="import",
        question=f'What is written under the heading "Part {number} of the long lecture"?',
        answers=(f"answer number {number}",),
        grounding_question=f'At what time does "Part {number} of the long lecture" first appear?',
        time=start + 2.0,
        start=start,
        end=start + 6.0,
    )


def _answer(
    study: StudyFolder, domain: str, model: str, items: Sequence[Question], skill: float
) -> None:
    draw, video = (
        Random(f"{domain}/{model}"),
        Video(video_id="", source="", status="ok", duration=_SECONDS),
    )
    for name, lengths in _TRIALS.items():
        task, predictions, scores = TASKS[name], [], []
        for item, minutes in ((item, minutes) for item in items for minutes in lengths):
            missed, span = draw.random() > skill, 60 * (minutes or 20)
            right = item.answers[0] if minutes else f"{item.start} seconds"
            reply = f"It may be {draw.randrange(_SECONDS)}." if missed else right
            first, place = divmod(int(item.time or 0), span)
            times = tuple(range(first * span, (first + 1) * span, 2 if minutes else 19))
            row: dict[str, Any] = {
                "id": item.id,
                "video_id": item.video_id,
                "status": "ok",
                "reply": reply,
            }
            row |= {"window_minutes": minutes, "n_frames": len(times), "elapsed": skill}
            predictions.append(Prediction(**row, request_key="", prompt=item.question, times=times))
            case = task.case(item, video, reply)
            row |= vars(case) | vars(task.score(case, [])) | {"source_hash": item.video_id}
            row["tags"] = tags_of(item)
            scores.append(task.score_row(**row, missed=missed, needle_place=place / span))
        study.write(task.predictions, predictions, domain=domain, model=model)
        study.write(task.scores, scores, domain=domain, model=model)
