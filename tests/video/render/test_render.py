from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reeltext.errors import ReeltextError
from reeltext.text.layout import overlaps
from reeltext.video.decode import frames_at
from reeltext.video.probe import probe
from reeltext.video.render import KINDS, Recipe, Truth, load_truth, render_video, truth_file
from reeltext.video.render.scenes import plan_scenes

SMALL = Recipe(seconds=16, size=(320, 180), fps=2, scene_seconds=4, text_sizes=(16,))


def planned(recipe):
    lines = tuple(line for scene in plan_scenes(recipe) for line in scene.lines)
    return Truth(video_hash="", recipe=recipe, lines=lines)


def test_the_seed_alone_decides_the_bytes(tmp_path):
    first, again = (render_video(tmp_path / name, SMALL) for name in ("a.mp4", "b.mp4"))
    assert first == again
    assert render_video(tmp_path / "c.mp4", replace(SMALL, seed=1)).lines != first.lines


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_ink_is_where_and_when_the_truth_says(tmp_path, kind):
    truth = render_video(tmp_path / "a.mp4", replace(SMALL, kinds=(kind,), fps=30000 / 1001))
    times = [time for time in np.arange(0, 16, 0.25) if truth.is_exact_at(time)]
    assert len(times) > 8
    for time, frame in zip(times, frames_at(tmp_path / "a.mp4", times), strict=True):
        pixels = np.asarray(frame.convert("L"), int)
        ink = abs(pixels - np.median(pixels)) > 40
        for line in truth.lines_at(time):
            left, top, right, bottom = map(int, truth.box_at(line, time))
            assert pixels[top:bottom, left:right].std() > 20
            ink[max(0, top - 9) : bottom + 9, max(0, left - 9) : right + 9] = False
        # The plate of a sign that is just out of sight may still show at the edge.
        assert not ink[:, 9:-9].any()


@settings(max_examples=25)
@given(
    seed=st.integers(0, 999),
    text=st.sampled_from([16, 28, 49]),
    fps=st.sampled_from([0.5, 1, 2.5, 10]),
    scene=st.sampled_from([2, 7.3, 12]),
)
def test_lines_stay_in_the_frame_and_apart(seed, text, fps, scene):
    recipe = Recipe(seconds=50, seed=seed, size=(640, 300), fps=fps, scene_seconds=scene)
    truth = planned(replace(recipe, text_sizes=(text,)))
    for time in range(50):
        boxes = [truth.box_at(line, time) for line in truth.lines_at(time)]
        assert all(0 <= x0 < x1 <= 640 and 0 <= y0 < y1 <= 300 for x0, y0, x1, y1 in boxes)
        assert not any(overlaps(*pair) for pair in combinations(boxes, 2))


def test_reading_order_is_by_row_and_then_from_the_left():
    truth = planned(Recipe(kinds=("ticker",), text_sizes=(20,)))
    heading, *headlines = truth.lines_at(8)
    lefts = [truth.box_at(line, 8)[0] for line in headlines]
    assert heading.role == "heading"
    assert len(lefts) > 1
    assert lefts == sorted(lefts)


def test_an_hour_of_slides_seldom_repeats_a_heading():
    truth = planned(Recipe(seconds=3600, kinds=("slide",)))
    assert len({line.text for line in truth.lines if line.role == "heading"}) >= 295


@pytest.mark.parametrize("seconds", [16, 16.1])
def test_a_variable_rate_keeps_the_length_and_the_cuts(tmp_path, seconds):
    recipe = replace(SMALL, seconds=seconds, fps=10, kinds=("slide",), variable_rate=True)
    truth = render_video(tmp_path / "a.mp4", recipe)
    before, after, later = (f.getpixel((0, 0)) for f in frames_at(tmp_path / "a.mp4", [3.9, 4, 7]))
    assert probe(tmp_path / "a.mp4").duration == pytest.approx(truth.duration)
    assert before != pytest.approx(after, abs=9)
    assert after == pytest.approx(later, abs=3)


def test_a_moving_background_changes_under_still_text(tmp_path):
    render_video(tmp_path / "a.mp4", replace(SMALL, seconds=2, moving_background=True))
    one, other = (np.asarray(frame, int) for frame in frames_at(tmp_path / "a.mp4", [0, 1]))
    assert (abs(one - other) > 10).mean() > 0.1


def test_truth_is_tied_to_the_bytes(tmp_path):
    video = tmp_path / "a.mp4"
    truth = render_video(video, SMALL)
    assert load_truth(video) == truth
    video.write_bytes(video.read_bytes() + b"\0")
    assert load_truth(video) is None


def test_damaged_truth_is_named_and_ignored(tmp_path, capsys):
    truth_file(tmp_path / "a.mp4").write_text('{"video_hash"')
    assert load_truth(tmp_path / "a.mp4") is None
    assert "damaged" in capsys.readouterr().err


@pytest.mark.parametrize(
    "mistake",
    [
        {"size": (641, 360)},
        {"text_sizes": (300,)},
        {"kinds": ("film",)},
        {"seconds": 0},
        {"fps": 0},
    ],
)
def test_an_impossible_recipe_is_refused(mistake):
    with pytest.raises(ReeltextError):
        Recipe(**mistake)
