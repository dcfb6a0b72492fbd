"""Makes the small study that stands for the current format. Run it once, when the format changes.

python -m tests.releases.store_study EMPTY_FOLDER
"""

import json
import shutil
import sys
from pathlib import Path

import polars as pl
import pytest

from reeltext.review.session import ReviewSession
from reeltext.study.folder import StudyFolder
from reeltext.study.settings import FORMAT
from reeltext.video.render import Recipe, render_video
from tests.support.scripted import Cast
from tests.support.studies import configure, oracle, reeltext
from tests.support.tiny_models import tiny_smolvlm

_LEFT_OUT = ("cache", "report", "dagster_home", "weights", "examples", "*lock", "own.csv")
_SLIDES = {"kinds": ("slide",), "size": (320, 180), "text_sizes": (20,), "lines": 2, "fps": 0.25}


def main(root):
    configure(
        study := StudyFolder.create(root),
        timeline={"exact": True},
        questions={"per_video": 3, "per_minute": 60, "picture_encoder": False},
        frame_ocr={"frames_per_video": 1},
        grounding={"frames": 2},
        needle={"max_frames": 2},
        training={"model": "tiny", "epochs": 1, "rank": 1},
    )
    for seed, split in enumerate(["train", "test"]):
        video = root / "videos" / f"talk{seed}.mp4"
        render_video(video, Recipe(seed=seed, seconds=8, scene_seconds=4, **_SLIDES))
        reeltext(root, "add", video, "--domain", "talks", "--split", split)
    reeltext(root, "build")
    with (session := ReviewSession(StudyFolder(root), "a script")).open():
        session.save([session.reject(next(iter(session.entries.by_handle.values())))])
    (own := root / "own.csv").write_text("video,question,answer\ntalk1.mp4,Who speaks?,Ada\n")
    reeltext(root, "import", "table", own)
    Cast(pytest.MonkeyPatch()).add(study, "paid", oracle(study, usd=0.01))
    reeltext(root, "evaluate")
    reeltext(root, "check", "--pin")
    tiny_smolvlm(root / "weights")
    (study.models / "tiny.toml").write_text('provider = "transformers"\nmodel = "weights"\n')
    reeltext(root, "train")
    for file in study.tables.rglob("*.parquet"):
        _forget_place(file, study.root)
    target = Path(__file__).with_name(f"format-{FORMAT}")
    shutil.copytree(root, target, ignore=shutil.ignore_patterns(*_LEFT_OUT))


def _forget_place(file, root):
    table = pl.read_parquet(file, glob=False)
    rows = json.loads(json.dumps(table.to_dicts()).replace(str(root), "/study"))
    pl.DataFrame(rows, table.schema).write_parquet(file)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
