"""How long the review page takes to move to the next item: `python -m reeltext.bench.review`."""

import json
import statistics
import tempfile
import threading
from pathlib import Path
from typing import Any

from PIL import Image, ImageDraw

from reeltext.bench.browser import chromium_page
from reeltext.review.decisions import LogReader
from reeltext.study import tables
from reeltext.study.folder import StudyFolder
from reeltext.study.records import Question, Video
from reeltext.video.write import write_video
from reeltext.web.review.server import ReviewServer

TARGET_MS = 100
_SIZE = (1280, 720)
_SECONDS = 120
_READING_MS = 500
"""The pause on each item, shorter than anyone needs to read one."""
_TIME_ONE_MOVE = """async () => {
  const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  const began = performance.now();
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "a", bubbles: true }));
  do await painted(); while (document.body.classList.contains("loading"));
  return performance.now() - began;
}"""


def measure_review(questions: int = 5000, moves: int = 60) -> dict[str, Any]:
    """Time each Accept, from the key to the next item painted with its frame, in Chromium."""
    with tempfile.TemporaryDirectory() as folder:
        study = _study_of(Path(folder), questions)
        server = ReviewServer(study, "benchmark")
        thread = threading.Thread(target=server.run)
        thread.start()
        try:
            load, times = _accept_items(server.url, moves)
        finally:
            server.stop()
            thread.join()
        saved = len(LogReader(study).read_new())
    slow = statistics.quantiles(times, n=20, method="inclusive")[-1]
    return {
        "questions": questions,
        "moves": moves,
        "saved": saved,
        "load_ms": round(load),
        "median_ms": round(statistics.median(times), 1),
        "p95_ms": round(slow, 1),
        "max_ms": round(max(times), 1),
        "met": slow < TARGET_MS and saved == moves,
    }


def _accept_items(url: str, moves: int) -> tuple[float, list[float]]:
    with chromium_page() as page:
        page.goto(url)
        page.wait_for_selector("#box")
        load, times = page.evaluate("performance.now()"), []
        for _ in range(moves):
            page.wait_for_timeout(_READING_MS)
            times.append(page.evaluate(_TIME_ONE_MOVE))
        page.evaluate("import('./store.js').then((store) => store.sync()).then(() => null)")
        return load, times


def _study_of(folder: Path, questions: int) -> StudyFolder:
    """No two questions share a time, so that every move needs a frame of its own."""
    study = StudyFolder.create(folder)
    frames = ((float(second), _numbered(second)) for second in range(_SECONDS))
    write_video(folder / "clip.mp4", frames, _SIZE, fps=1)
    video = Video(
        video_id="clip",
        source="clip.mp4",
        path="clip.mp4",
        status="ok",
        key="clip",
        duration=_SECONDS,
        width=_SIZE[0],
        height=_SIZE[1],
    )
    rows = (
        Question(
            id=str(number),
            video_id="clip",
            generator="template:label",
            question=f"Which number is shown in scene {number}?",
            answers=(str(number),),
            time=number * _SECONDS / questions,
            box=(100, 100, 300, 220),
        )
        for number in range(questions)
    )
    study.write(tables.VIDEOS, [video], domain="bench")
    study.write(tables.QUESTIONS, rows, domain="bench")
    return study


def _numbered(number: int) -> Image.Image:
    picture = Image.radial_gradient("L").resize(_SIZE).convert("RGB")
    ImageDraw.Draw(picture).text((100, 100), str(number), "yellow", font_size=100)
    return picture


if __name__ == "__main__":
    print(json.dumps(measure_review()))
