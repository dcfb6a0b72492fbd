import subprocess

import numpy as np
import pytest
from PIL import Image

from reeltext.checks.tables import no_train_test_overlap
from reeltext.errors import ReeltextError
from reeltext.ingest.videos import ingest
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import add_sources, entries_of
from reeltext.study.tables import QUESTIONS
from reeltext.training.instructions.sets import training_examples
from reeltext.training.splits import settle_splits
from reeltext.video.write import write_video
from tests.support.reviewing import decide
from tests.support.studies import reeltext, render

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


@pytest.mark.parametrize(("trained", "tested"), [("copy0", "0"), ("0", "copy0")])
def test_a_copy_that_is_put_in_train_by_hand_fails_the_check(folder, tmp_path, trained, tested):
    sources = [(folder / f"{trained}.mp4", "train"), (folder / "2.mp4", "train")]
    settled(tmp_path, [*sources, (folder / f"{tested}.mp4", None)])
    ingest(study := StudyFolder(tmp_path), "talks")
    (leak,) = no_train_test_overlap(study)
    assert leak.startswith(f"{trained}-")
    assert leak.endswith(f"same footage as the test video {folder / tested}.mp4")


@pytest.mark.parametrize("change", ["hflip", "crop=iw*0.9:ih*0.9", "hflip,crop=iw*0.8:ih*0.8"])
def test_a_mirrored_or_cropped_copy_is_found(folder, tmp_path, change):
    files = ("-i", folder / "0.mp4", "-vf", change, tmp_path / "changed.mp4")
    subprocess.run(["ffmpeg", "-v", "error", *files], check=True)
    trained = [(tmp_path / "changed.mp4", "train"), (folder / "2.mp4", "train")]
    settled(tmp_path, [*trained, (folder / "0.mp4", "test")])
    ingest(study := StudyFolder(tmp_path), "talks")
    (leak,) = no_train_test_overlap(study)
    assert leak.startswith("changed-")


@pytest.mark.slow
def test_training_refuses_a_re_encoded_test_video_but_not_its_template(tmp_path):
    (tmp_path / "study.toml").write_text(
        "[timeline]\nexact = true\n[questions]\npicture_encoder = false"
    )
    for seed, split in ((0, "train"), (8, "test")):  # Slides of one layout, with other words.
        render(tmp_path / f"{seed}.mp4", seed)
        reeltext(tmp_path, "add", tmp_path / f"{seed}.mp4", "--split", split)
    reeltext(tmp_path, "instructions")
    study = StudyFolder(tmp_path)
    assert training_examples(study)
    files = ("-i", tmp_path / "0.mp4", "-vf", "scale=320:180", tmp_path / "copy.mkv")
    subprocess.run(["ffmpeg", "-v", "error", *files], check=True)
    reeltext(tmp_path, "add", tmp_path / "copy.mkv")
    ingest(study, "general")
    with pytest.raises(ReeltextError, match=r"same footage as the test video .*copy\.mkv"):
        training_examples(study)


@pytest.mark.slow
def test_scored_videos_stay_in_the_benchmark_and_only_new_ones_are_dealt(built, cast, folder):
    cast.add(built, "reader")
    reeltext(built, "evaluate", "--model", "reader", "--task", "needle")
    manifest = built.manifest_file.read_bytes()
    with pytest.raises(ReeltextError, match="has been scored or reviewed"):
        settle_splits(built)
    assert built.manifest_file.read_bytes() == manifest
    add_sources(built, [str(folder / "3.mp4")], "talks")
    settle_splits(built)
    assert [entry.split for entry in entries_of(built)] == [None] * 4 + ["train"]


def test_reviewed_videos_stay_in_the_benchmark(built):
    decide(built, "keep", built.read(QUESTIONS)[0].id)
    with pytest.raises(ReeltextError, match="has been scored or reviewed"):
        settle_splits(built)
    assert not any(entry.split for entry in entries_of(built))
