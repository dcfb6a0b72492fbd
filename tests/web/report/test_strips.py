import numpy as np
from PIL import Image

from reeltext.video.file import VideoFile
from reeltext.video.write import write_video
from reeltext.web.report.pictures import Thumbnail, take_pictures
from reeltext.web.report.strips import Strip


def pictured(start, count, evidence=None):
    return [shot.time for shot in Strip(start + 2.0 * np.arange(count), (), 768).shots(evidence)]


def test_a_short_strip_is_pictured_whole():
    assert pictured(10, 32) == list(range(10, 74, 2))


def test_600_frames_give_a_few_pictures_with_those_around_the_evidence():
    times = pictured(100, 600, evidence=701)
    assert 8 < len(times) <= 20
    assert {698, 700, 702, 704} <= set(times)
    assert times[0] < 300 < 1100 < times[-1]


def test_windows_at_any_offset_share_their_pictures():
    assert len({time for start in range(0, 1100, 2) for time in pictured(start, 600)}) < 20


def test_frames_of_one_still_slide_share_a_file(tmp_path):
    slides = [
        (time, Image.new("RGB", (64, 64), colour)) for time, colour in enumerate(["red", "blue"])
    ]
    write_video(tmp_path / "v.mp4", slides, (64, 64), fps=1)
    shots = [Thumbnail(time, 32) for time in (0.0, 0.5, 1.0)]
    names = take_pictures(VideoFile(tmp_path / "v.mp4", "k", (64, 64)), shots, *[tmp_path] * 3)
    assert names[shots[0]] == names[shots[1]] != names[shots[2]]
    assert len(list((tmp_path / "frames").glob("*.webp"))) == 2


def test_two_crops_of_one_frame_are_two_pictures(tmp_path):
    write_video(
        tmp_path / "v.mp4", [(0, Image.radial_gradient("L").convert("RGB"))], (256, 256), fps=1
    )
    shots = [Thumbnail(0.0, 32, (0, 0, 64, 64)), Thumbnail(0.0, 32, (96, 96, 160, 160))]
    names = take_pictures(VideoFile(tmp_path / "v.mp4", "k", (256, 256)), shots, *[tmp_path] * 3)
    assert len(set(names.values())) == 2
