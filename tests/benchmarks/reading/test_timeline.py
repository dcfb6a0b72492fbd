from dataclasses import replace

import pytest

from benchmarks.reading.timeline import WordCounts
from reeltext.text.exact import exact_spans
from reeltext.text.timeline import read_video
from reeltext.video.render import Recipe, render_video


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    path = tmp_path_factory.mktemp("bench") / "a.mp4"
    recipe = Recipe(
        seconds=17.2, scene_seconds=4.3, size=(640, 360), text_sizes=(16,), moving_background=True
    )
    return path, render_video(path, recipe)


def figures(spans, truth):
    count = WordCounts()
    count.add(spans, truth)
    return count.figures()


@pytest.mark.slow
def test_small_text_over_a_moving_background_is_found_on_time(video):
    path, truth = video
    measured = figures(read_video(path).spans, truth)
    assert measured["word_recall"] >= 0.95
    assert measured["word_precision"] >= 0.9
    assert measured["start_error_max"] <= 1


def test_repeated_late_and_misplaced_spans_lower_the_figures(video):
    truth = video[1]
    exact = exact_spans(truth)
    assert figures(exact, truth)["word_recall"] == figures(exact, truth)["word_precision"] == 1
    assert figures(exact * 2, truth)["word_precision"] == 0.5
    late = [replace(span, start=span.start + 2) for span in exact]
    assert figures(late, truth)["starts_within_1s"] == 0
    misplaced = [replace(span, box=(0, 0, 1, 1)) for span in exact]
    assert figures(misplaced, truth)["word_recall"] == 0
    assert figures([], truth)["word_precision"] is None
