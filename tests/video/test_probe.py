import av
import pytest

from reeltext.limits import FRAME_SIDE, VIDEO_SECONDS
from reeltext.video.decode import stream_frames
from reeltext.video.facts import Probe, UnreadableVideo
from reeltext.video.probe import probe
from tests.support import needs
from tests.support.clips import number_on, truncate, write_clip, write_sound


def test_a_whole_file(tmp_path):
    found = probe(write_clip(tmp_path / "v.mp4", 3, size=(96, 64)))
    assert found == Probe(duration=3, width=96, height=64, codec="h264")


def test_a_file_that_states_no_duration(tmp_path):
    path = write_clip(tmp_path / "v.webm", 3, codec="libvpx", muxing={"live": "1"})
    with av.open(path) as container:
        assert container.duration is None
    assert (probe(path).duration, probe(path).damage) == (3, "")


@pytest.mark.parametrize("name", ["v.mp4", "v.mkv"])
def test_sound_that_outlasts_the_picture_is_no_damage(tmp_path, name):
    found = probe(write_clip(tmp_path / name, 2, sound=5))
    assert (found.duration, found.damage) == (2, "")


@pytest.mark.parametrize(
    ("name", "muxing"),
    [("v.mp4", {"movflags": "faststart"}), ("v.mkv", {}), ("v.ts", {}), ("v.avi", {})],
)
def test_the_readable_part_of_a_cut_download_is_kept_and_flagged(tmp_path, name, muxing):
    path = truncate(write_clip(tmp_path / name, 40, muxing=muxing), 0.701)
    found = probe(path)
    assert "breaks off" in found.damage
    assert 10 < found.duration < 39
    numbers = [number_on(pixels) for _, pixels in stream_frames(path)]
    assert numbers[:-1] == list(range(0, 10 * len(numbers) - 10, 10))
    assert len(numbers) >= int(found.duration)


def test_an_avi_file_that_breaks_between_two_packets_is_flagged(tmp_path):
    path = write_clip(tmp_path / "v.avi", 4)
    assert probe(path).damage == ""
    with av.open(path) as container:
        packet = list(container.demux())[20]
    path.write_bytes(path.read_bytes()[: packet.pos + packet.size + packet.size % 2])
    assert "breaks off" in probe(path).damage


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "no such file"),
        (lambda path: path.touch(), "is empty"),
        (lambda path: path.write_text("Some notes.\n" * 99), "not a video"),
        (lambda path: path.write_text("ffconcat version 1.0\nfile other.mp4\n"), "not a video"),
        (write_sound, "only audio"),
        (lambda path: truncate(write_clip(path, 20), 0.5), "cut off"),
        (lambda path: write_clip(path, 0.1, size=(FRAME_SIDE + 2, 16)), "limit of 8192"),
        (lambda path: write_clip(path, times=range(0, VIDEO_SECONDS + 3601, 3600)), "limit of 24"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(tmp_path, make, cause):
    write_clip(tmp_path / "other.mp4")
    make(tmp_path / "v.mp4")
    with pytest.raises(UnreadableVideo, match=cause):
        probe(tmp_path / "v.mp4")


@pytest.mark.parametrize(
    ("name", "seconds"),
    [
        ("entertainment/sintel_titles.mp4", 30),
        ("game/bagel_space.webm", 20),
        ("knowledge/emacs_typing.webm", 124),
        ("knowledge/gnome_settings.webm", 37),
        ("knowledge/statistics_slides.mp4", 41),
        ("life_record/deer_watermark.mp4", 24),
    ],
)
def test_real_clips_are_whole(name, seconds):
    found = probe(needs.sample(f"media/{name}"))
    assert (round(found.duration), found.damage) == (seconds, "")
