import os
import shutil

import pytest
import torch

from reeltext.models.eviction import Bound
from reeltext.models.local.families.base import View
from reeltext.models.local.features import FeatureCache
from reeltext.video.joined import JoinedVideo
from tests.support.asking_locally import group, outcomes
from tests.support.still_frames import StillFrames, blotches

VIEW = View((96, 64), (32, 32))


@pytest.fixture
def encoded():
    return []


@pytest.fixture
def stream(tmp_path, encoded):
    def encode(shots, _view):
        encoded.extend(shots)
        return [torch.tensor([image.getpixel((0, 0))] * 400) for (image,) in shots]

    def features(video, times=None, view=VIEW, bound=None, batch=1):
        cache = FeatureCache(tmp_path / "features", encode, torch.bfloat16, bound, lambda _: batch)
        return (
            tuple(rows[200].tolist()) for rows in cache.stream(group(video, times).prefix, view)
        )

    return features


def corners(video, times):
    return [video.pictures[time].getpixel((0, 0)) for time in times]


def test_each_frame_is_decoded_once_whatever_the_order(stream):
    video = blotches(4)
    assert list(stream(video, [2, 0, 2])) == corners(video, [2, 0, 2])
    assert list(stream(video)) == corners(video, range(4))
    assert video.decoded == [0, 2, 1, 3]


@pytest.mark.parametrize("batch", [1, 3])
def test_identical_pixels_are_encoded_once_across_videos(stream, encoded, batch):
    first, second = blotches(2).pictures
    video = StillFrames([first, first, second])
    assert list(stream(video, batch=batch)) == corners(video, range(3))
    list(stream(StillFrames([second, first])))
    assert len(encoded) == 2


def test_another_view_is_another_entry(stream, encoded):
    list(stream(blotches(1)))
    list(stream(blotches(1), view=View((96, 64), (64, 64), (2, 2))))
    assert len(encoded) == 2


@pytest.mark.parametrize("pattern", ["*.npz", "*.txt"])
@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data[: len(data) // 2] + b"\xff" * 8 + data[len(data) // 2 + 8 :],
    ],
)
def test_a_damaged_entry_is_made_again(stream, tmp_path, pattern, damage):
    video = blotches(1)
    list(stream(video))
    (entry,) = tmp_path.rglob(pattern)
    entry.write_bytes(damage(entry.read_bytes()))
    assert list(stream(video)) == corners(video, [0])
    assert video.decoded == [0, 0]


def test_the_cache_may_be_deleted_while_in_use(stream, tmp_path):
    video = blotches(2)
    features = stream(video)
    first = next(features)
    shutil.rmtree(tmp_path / "features")
    assert [first, *features] == corners(video, [0, 1])


def test_a_later_run_decodes_nothing_and_answers_the_same(open_tiny):
    video = blotches(3)
    cold, warm = (outcomes(open_tiny(precision="bfloat16").answer([group(video)])) for _ in "12")
    assert warm == cold
    assert video.decoded == [0, 1, 2]


def test_the_features_used_longest_ago_make_room(stream, encoded, tmp_path):
    video, folder = blotches(6), tmp_path / "features"
    list(stream(video, [0, 1, 2, 3]))
    files = [file for file in folder.rglob("*") if file.is_file()]
    for file in files:
        os.utime(file, (1, 1))
    most = sum(file.stat().st_size for file in files)
    list(stream(video, [0, 4, 5], bound=Bound(folder, most)))
    assert sum(file.stat().st_size for file in folder.rglob("*.*")) <= most
    encoded.clear()
    list(stream(video, [0, 4, 5]))
    assert not encoded


def test_a_prefix_over_the_bound_is_still_encoded_once(stream, encoded, tmp_path):
    video = blotches(4)
    assert list(stream(video, bound=Bound(tmp_path / "features", 1))) == corners(video, range(4))
    assert (len(encoded), list(tmp_path.rglob("*.npz"))) == (4, [])


def test_the_time_that_an_earlier_run_spent_on_a_frame_is_counted_once(tmp_path, monkeypatch):
    now = [0.0]
    monkeypatch.setattr("reeltext.models.local.features.perf_counter", lambda: now[0])

    def encode(_image, _view):
        now[0] += 2
        return [torch.zeros(1, 4)]

    video = blotches(3)
    first, later = (FeatureCache(tmp_path, encode, torch.bfloat16) for _ in range(2))
    list(first.stream(group(video, [0, 1]).prefix, VIEW))
    for times in ([0, 1, 2], [1, 2]):
        list(later.stream(group(video, times).prefix, VIEW))
    assert (first.spared_seconds, later.spared_seconds) == (0, 4)


def test_the_wait_for_pixels_is_counted_apart(tmp_path, monkeypatch):
    video = blotches(3)
    monkeypatch.setattr("reeltext.models.local.features.perf_counter", lambda: len(video.decoded))
    cache = FeatureCache(tmp_path, lambda _image, _view: torch.zeros(1, 4), torch.bfloat16)
    list(cache.stream(group(video).prefix, VIEW))
    assert (cache.decoding_seconds, cache.spared_seconds) == (3, 0)


def test_cuts_of_one_video_share_its_frames_without_decoding_them_again(stream):
    video = blotches(4)
    forward, backward = (
        JoinedVideo(tuple((video, start, start + 5) for start in starts))
        for starts in ([0, 2, 3], [3, 1, 0])
    )
    assert list(stream(forward, [0, 5, 10])) == corners(video, [0, 2, 3])
    assert list(stream(backward, [0, 5, 10])) == corners(video, [3, 1, 0])
    assert video.decoded == [0, 2, 3, 1]
