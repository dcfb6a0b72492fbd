import numpy as np
import pytest

from reeltext.errors import ReeltextError
from reeltext.video.cut import cut
from reeltext.video.decode import frames_at
from reeltext.video.probe import probe
from tests.support import needs
from tests.support.clips import field, number_on, tagged, write_clip, write_interlaced

SLOWING = [index / 30 for index in range(150)] + [5, 8, 11, 14]
LATE = [10 + index / 10 for index in range(200)]


@pytest.mark.parametrize(
    ("name", "details", "start", "end"),
    [
        ("v.mp4", {"seconds": 20, "gop": 100}, 1, 9),
        ("-v é.mkv", {"seconds": 20, "gop": 100}, 9.25, 15.25),
        ("v.mp4", {"fps": 30, "times": SLOWING}, 6, 13),
        ("v.mp4", {"times": LATE}, 5, 9),
        ("v.mp4", {"prepare": tagged(8)}, 1, 2),
        ("v.mkv", {"times": LATE}, 5, 9),
        ("v.ts", {"times": LATE}, 5, 9),
        ("v.webm", {"seconds": 6, "codec": "libvpx-vp9", "size": (67, 45)}, 3, 6),
        (
            "v.mp4",
            {"seconds": 6, "size": (96, 64), "prepare": lambda s: s.set_display_rotation(90)},
            3,
            6,
        ),
    ],
)
def test_a_cut_shows_what_its_source_shows(tmp_path, name, details, start, end):
    needs.program("ffmpeg")
    source, target = write_clip(tmp_path / name, **details), tmp_path / "cut.mp4"
    cut(source, start, end, target)
    times = [half / 2 for half in range(round(2 * (end - start)))]
    shown = [
        (image.size, number_on(image)) for image in frames_at(source, [start + t for t in times])
    ]
    assert [(image.size, number_on(image)) for image in frames_at(target, times)] == shown
    assert probe(target).duration == pytest.approx(end - start)


def test_a_cut_keeps_the_shapes_of_a_source_that_changes_size(tmp_path):
    needs.program("ffmpeg")
    narrow = write_clip(tmp_path / "a.h264", size=(36, 64))
    wide = write_clip(tmp_path / "b.h264", first=100, size=(256, 144))
    (source := tmp_path / "v.h264").write_bytes(narrow.read_bytes() + wide.read_bytes())
    cut(source, 1, 4, tmp_path / "cut.mp4", (256, 144))
    before, after = map(np.asarray, frames_at(tmp_path / "cut.mp4", [0.5, 2]))
    assert (number_on(before[:, 88:168]), number_on(after)) == (15, 110)
    assert before[:, :84].max() < 10


def test_a_cut_of_an_interlaced_source_has_no_combs(tmp_path):
    needs.program("ffmpeg")
    cut(write_interlaced(tmp_path / "v.ts"), 0.2, 0.4, tmp_path / "cut.mp4")
    (frame,) = frames_at(tmp_path / "cut.mp4", [0])
    assert np.abs(np.asarray(frame, int)[..., 0] - field(10))[4:28].max() < 60


def test_cutting_without_ffmpeg_names_it(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(ReeltextError, match="needs the program ffmpeg"):
        cut(write_clip(tmp_path / "v.mp4"), 0, 1, tmp_path / "cut.mp4")
