import io
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from reeltext.text.reading.change import (
    bands_around,
    changed,
    changed_share,
    detail_of,
    same_strokes,
)
from tests.support.pictures import picture


@pytest.mark.parametrize("text_size", [10, 12, 16, 48])
@pytest.mark.parametrize(
    ("ink", "paper"),
    [("black", "white"), ("#909090", "#e0e0e0"), ("#d00000", "#006a00"), ("#00c000", "black")],
)
def test_every_change_of_one_digit_is_seen(text_size, ink, paper):
    style = {"size": (160, 70), "text_size": text_size, "ink": ink, "paper": paper}
    details = {n: detail_of(picture((f"1{n}4", 8, 8), **style)) for n in range(10)}
    pairs = combinations(details, 2)
    assert [(a, b) for a, b in pairs if not changed(details[a], details[b]).any()] == []


@pytest.mark.parametrize("size", [16, 24, 48])
def test_strokes_outlast_their_background_but_no_change_of_a_digit(size):
    style = {"size": (7 * size, size * 5 // 4), "text_size": size}
    frames = {n: picture((f"Gold 4{n}7", 4, 0), **style) for n in range(10)}
    details = {n: detail_of(frame) for n, frame in frames.items()}
    assert not any(same_strokes(details[a], details[b]) for a, b in combinations(details, 2))
    striped = detail_of(
        np.minimum(frames[0], np.uint8(255 - np.arange(7 * size) // 5 % 2 * 40)[:, None])
    )
    assert changed(details[0], striped).any()
    assert same_strokes(details[0], striped)


def test_a_codecs_noise_is_no_change():
    frame, jpeg = picture(("Quarterly results 2031", 20, 40)), io.BytesIO()
    Image.fromarray(frame).save(jpeg, "JPEG", quality=75)
    noisy = np.array(Image.open(jpeg))
    assert np.abs(noisy.astype(int) - frame).max() > 16
    assert not changed(detail_of(frame), detail_of(noisy)).any()


def test_a_change_of_light_is_no_change():
    before, after = (picture(("Gate 4", 20, 40), paper=paper) for paper in ("#fff", "#ddd"))
    assert not changed(detail_of(before), detail_of(after)).any()
    assert changed_share(before, after) > 0.99


@given(st.lists(st.booleans(), min_size=1, max_size=300), st.integers(0, 300))
def test_bands_hold_every_marked_row_once(marks, gap):
    rows = np.array(marks[:3] + [False] * gap + marks[3:])
    held = np.zeros(len(rows), int)
    for top, bottom in bands_around(rows, []):
        assert 0 <= top < bottom <= len(rows)
        held[top:bottom] += 1
    assert held.max() <= 1
    assert held[rows].all()
