import io
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image

from reeltext.asking.request import Request, View
from reeltext.asking.runner import Runner
from reeltext.models import frame_cache
from reeltext.models.frame_cache import CachedFrames, jpegs_at
from reeltext.study.folder import StudyFolder
from reeltext.video.file import VideoFile
from reeltext.video.write import write_video
from reeltext.web.report.pictures import Thumbnail, take_pictures
from tests.support.api_server import ApiServer
from tests.support.still_frames import blotches


def pixels(source, times, max_side=None):
    return [(frame.size, frame.tobytes()) for frame in source.frames_at(times, max_side)]


@pytest.mark.parametrize("max_side", [None, 33, 4000])
def test_cached_frames_are_exactly_the_decoders(tmp_path, max_side):
    write_video(tmp_path / "v.mp4", enumerate(blotches(4).pictures), (96, 64), fps=1)
    video, times = VideoFile(tmp_path / "v.mp4", "key", (96, 64)), [0, 1.5, 1.5, 3, 99]
    expected = pixels(video, times, max_side), list(jpegs_at(video, times, max_side))
    for _cold_then_warm in range(2):
        cached = CachedFrames(video, tmp_path)
        assert (pixels(cached, times, max_side), [*jpegs_at(cached, times, max_side)]) == expected
        video.path.unlink(missing_ok=True)


def test_sizes_and_videos_are_kept_apart(tmp_path):
    for video in (blotches(1), blotches(1, seed=1)):
        for side in (32, 48):
            assert pixels(CachedFrames(video, tmp_path), [0], side) == pixels(video, [0], side)


def test_windows_opened_side_by_side_decode_what_they_share_once(tmp_path):
    video = blotches(12)
    windows = [range(start, start + 8) for start in range(5)]
    with ThreadPoolExecutor(5) as pool:
        list(pool.map(lambda times: pixels(CachedFrames(video, tmp_path), times), windows))
    assert sorted(video.decoded) == list(range(12))


def test_planned_frames_are_stored_only_where_the_decoder_passes_them(tmp_path):
    cached = CachedFrames(video := blotches(9), tmp_path, planned={1, 3, 5, 8})
    pixels(cached, [2, 4, 6])
    assert video.decoded == [2, 3, 4, 5, 6]


@pytest.mark.parametrize("damage", [lambda old: old[:-9], lambda old: b"", lambda old: b"x" + old])
def test_a_damaged_frame_is_decoded_again(tmp_path, damage):
    cached = CachedFrames(blotches(2), tmp_path)
    expected = pixels(cached, [0, 1]), list(jpegs_at(cached, [0, 1], 96))
    for file in tmp_path.rglob("*.frame"):
        file.write_bytes(damage(file.read_bytes()))
    assert list(jpegs_at(cached, [0, 1], 96)) == expected[1]
    assert pixels(cached, [0, 1]) == expected[0]


def test_the_cache_may_be_deleted_while_it_is_read(tmp_path):
    frames = CachedFrames(video := blotches(3), tmp_path).frames_at([0, 1, 2])
    next(frames)
    shutil.rmtree(tmp_path / "frames")
    assert [frame.tobytes() for frame in frames] == [p.tobytes() for p in video.pictures[1:]]


def test_old_frames_go_at_the_bound_but_a_larger_window_is_still_decoded_once(
    tmp_path, monkeypatch
):
    monkeypatch.setitem(frame_cache.MAX_BYTES, "pixels", 1)
    cached = CachedFrames(video := blotches(6), tmp_path)
    for window in ([0, 1, 2, 3], [4, 5]):
        pixels(cached, window)
    assert video.decoded == list(range(6))
    assert sorted(file.stem for file in tmp_path.rglob("*.frame")) == ["4.0", "5.0"]


def test_windows_models_and_the_report_share_one_decoding_and_compression(tmp_path, monkeypatch):
    study, video, compressed = StudyFolder.create(tmp_path), blotches(8), []
    compress = frame_cache._to_jpeg
    monkeypatch.setattr(frame_cache, "_to_jpeg", lambda *a: compressed.append(a) or compress(*a))
    windows = [(0, 2), (0, 2, 4, 6), (1, 3, 5, 7), tuple(range(8))]
    requests = [Request(view=View(video=video, times=t), prompt="?", max_tokens=8) for t in windows]
    with ApiServer(lambda _asked: "B12") as server:
        for name in ("one", "two"):
            server.register(study, name, model=name)
            Runner(study).ask(name, requests, "test")
    Runner(study).ask("offline/far", requests, "test")
    shots = [Thumbnail(float(time), 512) for time in range(8)]
    names = take_pictures(video, shots, study.report, tmp_path / "memos", study.cache)
    assert (len(server.asked), len(set(names.values()))) == (8, 8)
    assert (sorted(video.decoded), len(compressed)) == (list(range(8)), 8)
    waiting = next((study.cache / "waiting" / "pictures").iterdir())
    assert Image.open(io.BytesIO(waiting.read_bytes())).size == video.size
