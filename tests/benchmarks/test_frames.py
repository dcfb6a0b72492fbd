import pytest

from benchmarks.frames import measure_frames
from reeltext.video.write import write_video
from tests.support.needs import program
from tests.support.still_frames import blotches


@pytest.mark.slow
def test_every_window_that_fits_the_video_is_sent_whole(tmp_path):
    program("ffmpeg")
    write_video(tmp_path / "v.mp4", enumerate(blotches(250).pictures), (96, 64), fps=1)
    figures = measure_frames(tmp_path / "v.mp4", questions=2)
    counts = [figures[name] for name in ("window_lengths", "requests", "frames_sent")]
    assert counts == [2, 4, 2 * (60 + 120)]
    assert figures["distinct_frames"] <= 125
