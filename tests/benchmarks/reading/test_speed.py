import pytest

from benchmarks.reading.labels import Label, lines_found, read_labels
from benchmarks.reading.speed import measure_reading
from reeltext.text.span import Span
from reeltext.video.render import Recipe, render_video


def span(text, start, end):
    return Span(text=text, start=start, end=end, time=start, box=(0, 0, 9, 9), confidence=1)


def test_a_labelled_line_counts_only_whole_and_at_its_time(tmp_path):
    rows = "video,text,start,end,role\na,Gate B12,0,4,sign\na,Oslo,8,9,\na,8,0,1,\nb,Rome,0,1,"
    (tmp_path / "lines.csv").write_text(rows)
    spans = {"a": [span("gate b12.", 1, 4), span("Oslo", 0, 2), span("18", 0, 2)]}
    found = lines_found(read_labels(tmp_path / "lines.csv"), spans)
    assert (found["all"], found["role sign"], found["brief"]) == ("1 of 3", "1 of 1", "0 of 2")


@pytest.mark.slow
def test_every_side_reads_the_video(tmp_path):
    recipe = Recipe(seconds=2, size=(480, 270), fps=2, text_sizes=(24,), lines=1, kinds=("slide",))
    line = render_video(tmp_path / "slide.mp4", recipe).lines[0]
    labels = [Label("slide.mp4", line.text, line.start, line.end)]
    result = measure_reading([tmp_path / "slide.mp4"], 1, labels)
    assert result["reeltext_lines"]["all"] == result["stock_lines"]["all"] == "1 of 1"
    assert result["speedup"] == result["stock"]["wall_s"] / result["reeltext_float32"]["wall_s"]
