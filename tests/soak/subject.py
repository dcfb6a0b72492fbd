"""The study that the soak run works on, and what must come out the same."""

import time
import zlib

import polars as pl
import tomli_w

from reeltext.files import file_hash, write_text
from reeltext.review.session import ReviewSession
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import add_sources
from reeltext.video.render import Recipe, render_video, truth_file
from tests.support.api_server import Say

CONCURRENCY = 2
QUESTIONS_A_VIDEO = 3
_TIMINGS = ("elapsed", "seconds_per_request")
_SETTINGS = {
    "timeline": {"exact": True},
    "questions": {"per_video": QUESTIONS_A_VIDEO},
    "needle": {"max_frames": 2, "max_tokens": 4},
    "grounding": {"frames": 2, "max_tokens": 4},
    "frame_ocr": {"frames_per_video": 1, "max_tokens": 4},
    "instructions": {"weights": {"video_text_cap": 0.3, "video_text_qa": 0, "video_time": 0}},
    "training": {"model": "local", "epochs": 2, "batch": 2, "rank": 2, "checkpoint_seconds": 0},
}
STAGES = {
    "build": ["build"],
    "evaluate": ["evaluate"],
    "train": ["train"],
}


def reply(asked):
    """Differs with the prompt and the frames, so that a misfiled answer shows."""
    time.sleep(0.02)  # Long enough for several to be in flight.
    return Say(f"{zlib.crc32(repr(asked.parts).encode()) % 1000 / 100} s")


def create(root, server, model=None, *, ocr=True):
    """`model` is a Hugging Face id, in place of a tiny random one. With `ocr`, a video is read."""
    write_text(root / "study.toml", tomli_w.dumps(_SETTINGS))
    study = StudyFolder(root)
    if model is None:
        from tests.support.tiny_models import tiny_smolvlm

        model = str(tiny_smolvlm(root.parent / "weights"))
    local = {"provider": "transformers", "model": model, "device": "cpu", "references": False}
    write_text(study.models / "local.toml", tomli_w.dumps(local))
    prices = {"input": 1, "output": 1}
    server.register(study, "hosted", concurrency=CONCURRENCY, prices=prices, references=False)
    slides = {"kinds": ("slide",), "size": (320, 180), "text_sizes": (20,), "lines": 2, "fps": 1}
    for seed, split in enumerate(["train", "test", "test"]):
        video = root.parent / "videos" / f"talk{seed}.mp4"
        render_video(video, Recipe(seed=seed, seconds=8, scene_seconds=4, **slides))
        add_sources(study, [str(video)], "talks", split)
    if ocr:
        truth_file(video).unlink()
    return study


def review_one(study):
    session = ReviewSession(study, "Ada")
    with session.open():
        session.save([session.reject(next(iter(session.entries.by_handle.values())))])


def results(study):
    """Every table, timings aside, and the hash of each file that a user would miss."""
    found = {
        file: pl.read_parquet(file, glob=False).drop(_TIMINGS, strict=False).to_dicts()
        for file in study.tables.rglob("*.parquet")
    }
    for pattern in ("finetunes/*/adapter/[!.]*", "reviews/*.jsonl", "models/*.toml", "videos.csv"):
        found |= {file: file_hash(file) for file in study.root.glob(pattern)}
    found |= dict.fromkeys(study.root.glob("finetunes/*/checkpoints/[!.]*"), "left over")
    found |= dict.fromkeys(study.report.glob("[!.]*"), "present")
    return {str(file.relative_to(study.root)): content for file, content in found.items()}
