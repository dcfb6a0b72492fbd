"""What it costs to send a video's frames to hosted models, beside decoding the video once."""

import json
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import polars as pl
import tomli_w

from benchmarks.process import run_module, run_program
from reeltext.files import write_text
from reeltext.study.folder import StudyFolder
from reeltext.tasks.catalog import TASKS
from reeltext.video.probe import probe

_MODELS = ("first", "second")
_REPLY = json.dumps({"choices": [{"message": {"content": "B12"}, "finish_reason": "stop"}]})


def measure_frames(video: Path, questions: int) -> dict[str, object]:
    """Each model's cost is that of a whole `reeltext evaluate`, with start-up and the report."""
    duration = probe(video).duration
    with tempfile.TemporaryDirectory() as scratch, _stand_in_server() as address:
        study = StudyFolder.create(Path(scratch, "study"), "full")
        _write_questions(table := Path(scratch, "questions.csv"), video, duration, questions)
        run_module("reeltext", "import", "table", table, "--study", study.root)
        run_module("reeltext", "build", "--study", study.root)
        seconds = {name: _evaluate(study, name, address) for name in _MODELS}
        rows = study.frame(TASKS["needle"].predictions, model=_MODELS[0]).filter(status="ok")
        cached = sum(file.stat().st_size for file in (study.cache / "frames").rglob("*.frame"))
    decode = ["ffmpeg", "-nostdin", "-threads", 1, "-i", video.absolute(), "-an", "-f", "null", "-"]
    decoding = run_program(*decode)[1]["cpu_s"]
    return {
        "video_s": round(duration),
        "window_lengths": rows["window_minutes"].n_unique(),
        "requests": rows.height,
        "frames_sent": rows["n_frames"].sum(),
        "distinct_frames": len({time for times in rows["times"].to_list() for time in times}),
        "cache_mb": round(cached / 1e6),
        "plain_decoding_cpu_s": decoding,
        **{f"{name}_model_cpu_s": cost for name, cost in seconds.items()},
        **{f"{name}_model_decodings": round(cost / decoding, 2) for name, cost in seconds.items()},
    }


def _write_questions(table: Path, video: Path, duration: float, count: int) -> None:
    """Questions whose evidence is spread evenly over the video. Their words do not matter."""
    rows = [
        {
            "video": str(video.absolute()),
            "question": f"What does sign {number} say?",
            "answer": "B12",
            "time": round((number + 0.5) * duration / count, 1),
        }
        for number in range(count)
    ]
    pl.DataFrame(rows).write_csv(table)


def _evaluate(study: StudyFolder, name: str, address: str) -> float:
    """The CPU seconds of scoring a new model, whose limits let every frame through."""
    spec = {"provider": "openai-compatible", "model": name, "base_url": address}
    limits = {"limits": {"context_tokens": 10_000_000}}
    write_text(study.models / f"{name}.toml", tomli_w.dumps(spec | limits))
    arguments = ["evaluate", "--model", name, "--task", "needle", "--study", study.root]
    return run_module("reeltext", *arguments)[1]["cpu_s"]


@contextmanager
def _stand_in_server() -> Iterator[str]:
    """A server on loopback that gives one reply to everything. Its own time is not counted."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _SameReply) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()


class _SameReply(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(_REPLY)))
        self.end_headers()
        self.wfile.write(_REPLY.encode())

    def log_message(self, format: str, *args: object) -> None:
        """Say nothing."""
