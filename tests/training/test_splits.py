import subprocess

import numpy as np
import pytest
from PIL import Image

from reeltext.errors import ReeltextError
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import add_sources, entries_of
from reeltext.training.splits import settle_splits
from reeltext.video.write import write_video

REFRAMED = "trim=start=1,setpts=PTS-STARTPTS,scale=120:68,pad=120:120:0:26"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Four videos of other pictures, and a smaller, trimmed, letterboxed copy of the first two."""
    folder = tmp_path_factory.mktemp("copies")
    for seed in range(4):
        cells = np.random.default_rng(seed).integers(40, 256, (4, 9, 16, 3), dtype=np.uint8)
        frames = ((n, Image.fromarray(each).resize((160, 90))) for n, each in enumerate(cells))
        write_video(folder / f"{seed}.mp4", frames, (160, 90), 1)
    for seed in range(2):
        files = ("-i", folder / f"{seed}.mp4", "-vf", REFRAMED, folder / f"copy{seed}.mp4")
        subprocess.run(["ffmpeg", "-v", "error", *files], check=True)
    return folder


def settled(root, sources, settings=""):
    (root / "study.toml").write_text(settings)
    study = StudyFolder(root)
    for source, split in sources:
        add_sources(study, [str(source)], "talks", split)
    settle_splits(study)
    return {entry.source.rpartition("/")[2][:-4]: entry.split for entry in entries_of(study)}


def test_a_drawn_split_keeps_copies_together_and_is_drawn_once(folder, tmp_path):
    splits = settled(tmp_path, [(folder, None)])
    assert (splits["copy0"], splits["copy1"]) == (splits["0"], splits["1"])
    assert sorted(splits[name] for name in "0123") == ["test", "train", "train", "train"]
    assert settled(tmp_path, [], "seed = 5") == splits


def test_a_copy_of_a_video_that_is_tested_by_hand_is_never_trained_on(folder, tmp_path):
    splits = settled(tmp_path, [(folder / "0.mp4", "test"), (folder, None)], "splits.train = 1.0")
    assert {name: split for name, split in splits.items() if split} == {
        "0": "test",
        "copy0": "test",
    }


def test_one_video_and_its_copy_cannot_be_split(folder, tmp_path):
    with pytest.raises(ReeltextError, match="no near-copies of each other"):
        settled(tmp_path, [(folder / "0.mp4", None), (folder / "copy0.mp4", None)])
    assert not any(entry.split for entry in entries_of(StudyFolder(tmp_path)))
