import subprocess
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reeltext.video.decode import frames_at, stream_frames
from reeltext.video.lazy_frames import lazy_frames
from reeltext.video.probe import probe
from reeltext.video.track import Track
from tests.support import needs
from tests.support.clips import (
    field,
    number_on,
    picture,
    tagged,
    truncate,
    write_clip,
    write_interlaced,
)


def numbers_at(path, times):
    return [number_on(image) for image in frames_at(path, times)]


def every_frame(path, size=None):
    return [(frame.time, frame.pixels()) for frame in lazy_frames(path, size)]


def streamed(path, step=1.0):
    return {time: number_on(pixels) for time, pixels in stream_frames(path, step)}


def test_a_change_of_frame_rate_does_not_move_a_frame(tmp_path):
    times = [index / 30 for index in range(150)] + [5, 6, 7, 8, 9]
    path = write_clip(tmp_path / "v.mp4", fps=30, times=times)
    assert numbers_at(path, [4, 6.99, 7, 7.5]) == [120, 151, 152, 152]
    assert list(streamed(path).values()) == [0, 30, 60, 90, 120, 150, 151, 152, 153, 154]


@pytest.mark.slow
def test_twenty_minutes_at_29_97_fps_do_not_drift(tmp_path):
    rate = Fraction(30000, 1001)
    path = write_clip(tmp_path / "v.mp4", 1200, fps=rate, size=(16, 16), gop=300)
    assert numbers_at(path, [1, 600, 1199]) == [int(time * rate) for time in (1, 600, 1199)]
    assert probe(path).duration == pytest.approx(1200, abs=0.04)


@pytest.mark.parametrize(
    ("name", "start"), [("v.ts", 10), ("v.mkv", 10), ("v.mp4", 10), ("v.mkv", -1), ("v.ts", -1)]
)
def test_time_counts_from_the_first_frame(tmp_path, name, start):
    times = [start + index / 10 for index in range(30)]
    path = write_clip(tmp_path / name, times=times, muxing={"avoid_negative_ts": "disabled"})
    assert streamed(path) == {0: 0, 1: 10, 2: 20}
    assert (probe(path).duration, probe(path).damage) == (pytest.approx(3, abs=0.11), "")


def test_frames_that_an_edit_list_hides_are_not_displayed(tmp_path):
    path = write_clip(tmp_path / "v.mp4", times=[index / 10 - 1 for index in range(30)])
    assert streamed(path) == {0: 10, 1: 20}


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("-dash first.MP4", "libx264"),
        ("café: 100%.mkv", "libsvtav1"),
        ("v.webm", "libvpx"),
        ("v.webm", "libvpx-vp9"),
        ("v.mov", "libx265"),
        ("v.ts", "libx264"),
        ("v.avi", "libx264"),
        ("v.avi", "mpeg4"),
        ("v.flv", "libx264"),
        ("v.h264", "libx264"),
    ],
)
def test_codecs_containers_and_names(tmp_path, monkeypatch, name, codec):
    monkeypatch.chdir(tmp_path)
    # As root, SVT-AV1 gives its thread real-time priority, which later tests would inherit.
    with ThreadPoolExecutor(1) as apart:
        written = apart.submit(write_clip, tmp_path / name, 5, codec=codec)
    path = written.result().relative_to(tmp_path)
    assert streamed(path) == {second: 10 * second for second in range(5)}
    assert numbers_at(path, [2.35, 4.9]) == [23, 49]
    assert (probe(path).duration, probe(path).damage) == (pytest.approx(5, abs=0.01), "")


def test_theora_with_packets_that_repeat_the_frame(tmp_path):
    source, path = write_clip(tmp_path / "v.mp4", 4, fps=1), tmp_path / "v.ogv"
    command = [needs.program("ffmpeg"), "-v", "error", "-i", source, "-r", "10", "-q:v", "10"]
    subprocess.run([*command, "-g", "25", path], check=True)
    with av.open(path) as container:
        assert sum(not packet.size for packet in container.demux()) > 1
    assert (streamed(path), probe(path).damage) == ({0: 0, 1: 1, 2: 2, 3: 3}, "")
    assert "breaks off" in probe(truncate(path, 0.99)).damage


@pytest.mark.parametrize("degrees", [90, 180, -90])
def test_a_rotation_tag_is_obeyed(tmp_path, degrees):
    path = write_clip(
        tmp_path / "v.mp4",
        first=7,
        size=(96, 64),
        prepare=lambda s: s.set_display_rotation(degrees),
    )
    shown = np.rot90(picture(7, (96, 64)), degrees // 90)
    (image,) = frames_at(path, [0])
    assert number_on(image) == number_on(shown)
    assert image.size == (probe(path).width, probe(path).height) == shown.shape[1::-1]


def test_a_mirror_tag_is_obeyed(tmp_path):
    path = write_clip(
        tmp_path / "v.mp4", first=7, prepare=lambda s: s.set_display_rotation(0, hflip=True)
    )
    assert numbers_at(path, [0]) == [number_on(picture(7)[:, ::-1])]


def test_pixels_are_made_square(tmp_path):
    def widen(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(2)

    (image,) = frames_at(write_clip(tmp_path / "v.mp4", prepare=widen), [1])
    assert (image.size, number_on(image)) == ((128, 64), 10)


@pytest.mark.parametrize(("pix_fmt", "size"), [("yuv420p10le", (64, 64)), ("yuv420p", (67, 45))])
def test_deep_and_odd_sized_frames(tmp_path, pix_fmt, size):
    path = write_clip(tmp_path / "v.mkv", codec="ffv1", pix_fmt=pix_fmt, size=size)
    (image,) = frames_at(path, [1])
    assert (image.mode, image.size, number_on(image)) == ("RGB", size, 10)


def joined(folder, *parts):
    clips = (write_clip(folder / f"{n}.ts", first=100 * n, **part) for n, part in enumerate(parts))
    (path := folder / "v.ts").write_bytes(b"".join(clip.read_bytes() for clip in clips))
    return path


def test_the_canvas_holds_every_size_that_a_stream_takes(tmp_path):
    path = joined(tmp_path, {"size": (36, 64)}, {"size": (256, 144)})
    found = probe(path)
    assert (found.width, found.height, found.first_size) == (256, 144, (36, 64))
    narrow, wide = (np.asarray(frame) for frame in frames_at(path, [1, 3], size=(256, 144)))
    assert (number_on(narrow[:, 88:168]), number_on(wide)) == (10, 110)
    assert not narrow[:, :87].any()


def test_the_pixels_shape_may_change_too(tmp_path):
    def shaped(aspect):
        return {"prepare": lambda s: setattr(s.codec_context, "sample_aspect_ratio", aspect)}

    path = joined(tmp_path, shaped(Fraction(3, 2)), shaped(Fraction(2)))
    assert (probe(path).width, probe(path).height) == (128, 64)
    frames = [pixels for _, pixels in every_frame(path, (128, 64))]
    assert [number_on(pixels[:, 16:112]) for pixels in frames[:20]] == list(range(20))
    assert not np.any([pixels[:, :16] for pixels in frames[:20]])
    assert [number_on(pixels) for pixels in frames[20:]] == list(range(100, 120))


@pytest.mark.parametrize("matrix", range(1, 18))
def test_any_colour_matrix_gives_the_picture(tmp_path, matrix):
    path = write_clip(tmp_path / "v.mp4", 1, first=7, prepare=tagged(matrix))
    assert numbers_at(path, [0, 0.5]) == [7, 12]


def test_a_cover_is_passed_over_even_as_the_first_and_default_track(tmp_path):
    cover = write_clip(tmp_path / "cover.mkv", 0.1, first=999, size=(32, 32))
    command = [needs.program("ffmpeg"), "-v", "error", "-i", cover]
    command += ["-i", write_clip(tmp_path / "v.mp4", 3), "-map", "0", "-map", "1", "-c", "copy"]
    subprocess.run([*command, "-disposition:0", "default", path := tmp_path / "v.mkv"], check=True)
    assert (probe(path).duration, probe(path).width) == (3, 64)
    assert streamed(path) == {0: 0, 1: 10, 2: 20}


def test_interlaced_frames_lose_their_combs_and_keep_their_still_detail(tmp_path):
    path = write_interlaced(tmp_path / "v.ts")
    frames = [pixels[..., 0].astype(int) for _, pixels in every_frame(path)]
    for number, frame in enumerate(frames[:-1]):
        # One field cannot say on which of two rows the bar ends.
        assert np.abs(frame - field(2 * number))[np.r_[4:28, 38:60]].max() < 60
    assert np.abs(frames[-1] - field(26))[4:28].max() < 60
    (jumped,) = frames_at(path, [0.4])
    assert np.array_equal(np.asarray(jumped)[..., 0], frames[10])


def test_every_frame_comes_with_the_time_that_finds_it(tmp_path):
    path = write_clip(tmp_path / "v.mkv", fps=30, times=[10, 10.033, 10.5, 13, 13.1])
    frames = {time: number_on(pixels) for time, pixels in every_frame(path)}
    assert frames == {0: 0, 0.033: 1, 0.5: 2, 3: 3, 3.1: 4}
    assert numbers_at(path, frames) == list(frames.values())


def test_without_a_canvas_joined_recordings_play_on_at_the_first_size(tmp_path):
    wide = write_clip(tmp_path / "a.ts", size=(128, 64))
    square = write_clip(tmp_path / "b.ts", first=100, size=(32, 32))
    (path := tmp_path / "v.ts").write_bytes(wide.read_bytes() + square.read_bytes())
    frames = [pixels for _, pixels in stream_frames(path)]
    assert [frame.shape for frame in frames] == [(64, 128, 3)] * 4
    assert [number_on(frames[1]), number_on(frames[3][:, 32:96])] == [10, 110]
    assert not frames[3][:, :32].any()
    assert probe(path).damage == ""


@pytest.fixture(
    scope="module",
    params=[
        ("v.mp4", "libx264", {}),
        ("v.mp4", "libx264", {"x264-params": "open-gop=1:b-adapt=0"}),
        ("v.mkv", "libx264", {"x264-params": "intra-refresh=1"}),
        ("v.ts", "libx264", {}),
        ("v.mkv", "libx265", {}),
        ("v.webm", "libvpx-vp9", {}),
    ],
    ids=["closed", "open", "refresh", "ts", "hevc", "vp9"],
)
def long_clip(request, tmp_path_factory):
    """100 s with keyframes 10 s apart, and its frames as plain decoding gives them."""
    name, codec, options = request.param
    folder = tmp_path_factory.mktemp("long")
    path = write_clip(folder / name, 100, fps=4, gop=40, codec=codec, options=options)
    with av.open(path) as container:
        frames = container.decode(video=0)
        return path, [frame.to_ndarray(format="rgb24", interpolation="BICUBIC") for frame in frames]


@pytest.mark.slow
@given(hundredths=st.lists(st.integers(0, 9999), min_size=1, max_size=4).map(sorted))
def test_shortcuts_give_the_very_frames_of_plain_decoding(long_clip, hundredths):
    path, plain = long_clip
    found = frames_at(path, [time / 100 for time in hundredths])
    for time, image in zip(hundredths, found, strict=True):
        assert np.array_equal(image, plain[time // 25])


def test_streaming_gives_the_very_frames_of_plain_decoding(long_clip):
    path, plain = long_clip
    assert np.array_equal([pixels for _, pixels in stream_frames(path, 2.0)], plain[::8])


@pytest.mark.parametrize("name", ["v.mp4", "v.ts"])
def test_only_the_group_that_holds_a_frame_is_decoded(tmp_path, monkeypatch, name):
    path, decoded, decode = write_clip(tmp_path / name, 100, fps=4), [], Track.decode
    monkeypatch.setattr(Track, "decode", lambda *given: decoded.append(1) or decode(*given))
    assert numbers_at(path, [41, 96]) == [164, 384]
    assert len(decoded) < 100


def test_times_may_repeat_or_pass_the_end_but_not_go_back(tmp_path):
    path = write_clip(tmp_path / "v.mp4")
    assert numbers_at(path, [1, 1, 500]) == [10, 10, 19]
    with pytest.raises(ValueError, match="ascend"):
        numbers_at(path, [1, 0])


def test_frames_shrink_but_never_grow(tmp_path):
    path = write_clip(tmp_path / "v.mp4", size=(128, 64))
    assert [next(frames_at(path, [0], side)).size for side in (64, 999)] == [(64, 32), (128, 64)]


def test_the_real_theora_clip_is_read_to_its_end():
    path = needs.sample("media/knowledge/erlang_terminal.ogv")
    assert (round(probe(path).duration), probe(path).damage) == (64, "")
    frames = dict(stream_frames(path, 8.0))
    assert list(frames) == list(range(0, 65, 8))
    assert not np.array_equal(frames[56], frames[48])
    assert np.array_equal(next(frames_at(path, [56])), frames[56])


@pytest.mark.parametrize("starts", [(5000, 0), (0, 5000), (30, 0), (70_000, 100, 40_000)])
def test_a_broadcast_stream_plays_on_where_its_clock_jumps(tmp_path, starts):
    parts = ({"times": [start + index / 10 for index in range(20)]} for start in starts)
    path = joined(tmp_path, *parts)
    # The stream states no length for the last frame of a part.
    assert probe(path).duration == pytest.approx(2 * len(starts), abs=0.1 * len(starts))
    assert numbers_at(path, [1, 2, 3]) == [10, 100, 110]
