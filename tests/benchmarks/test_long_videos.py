import shutil

import pytest

from benchmarks import long_videos
from benchmarks.reading.labels import Label
from reeltext.files import write_cached
from reeltext.video.render import Recipe, render_video


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs ffmpeg")
def test_a_stopped_run_keeps_what_it_spent_and_a_finished_one_is_not_repeated(
    tmp_path, monkeypatch
):
    recipe = Recipe(seconds=2, size=(480, 270), fps=2, text_sizes=(24,), lines=1, kinds=("slide",))
    line = render_video(video := tmp_path / "slide.mp4", recipe).lines[0]
    labels = [Label(video.name, text, line.start, line.end) for text in (line.text, "Not shown")]
    spent = {"wall_s": 1000, "cpu_s": 1000, "peak_mb": 1}
    write_cached(tmp_path / "study" / "benchmark" / "slide.mp4.json", {"build": spent})
    row, total = long_videos.measure_long_videos([video], tmp_path / "study", labels, 1)
    assert (row["found"], row["missed"], total["labels"]) == (1, ["Not shown"], 2)
    assert row["build_s"] > 1000
    assert row["peak_mb"] > 100
    monkeypatch.delattr(long_videos, "run_module")
    monkeypatch.delattr(long_videos, "run_program")
    assert long_videos.measure_long_videos([video], tmp_path / "study", labels, 1)[0] == row
