"""Subtitles as films and phones show them, drawn over a moving picture and read back."""

import numpy as np
import pytest
from PIL import Image, ImageDraw

from reeltext.text.subtitles import cues_of
from tests.support.scripts import font
from tests.support.watching import read_frames

SIZE, FPS = (480, 270), 10
BELOW, ABOVE = (240, 235), (240, 35)


def frames(cues, seconds, family, fps):
    """Each cue is (start, end, text), and may end with the place of its centre."""
    for time in np.arange(seconds * fps) / fps:
        waves = np.sin(np.arange(SIZE[0]) / 90 + 1.5 * time)[None, :, None] * (40, 35, 30) + 90
        image = Image.fromarray(np.repeat(waves, SIZE[1], axis=0).astype(np.uint8))
        draw = ImageDraw.Draw(image)
        draw.text((470, 70), "example.com", "white", font("Noto Sans", 13), "rm")
        for start, end, text, *place in cues:
            if start <= time < end:
                outline = {"stroke_width": 2, "stroke_fill": "black"}
                draw.text(*place or [BELOW], text, "white", font(family, 22), "mm", **outline)
        yield float(time), np.array(image)


def subtitles(cues, family="Noto Sans", coarse=False):
    seconds = int(max(cue[1] for cue in cues)) + 1
    shown = frames(cues, seconds, family, 2 if coarse else FPS)
    spans = read_frames(shown, seconds, SIZE, coarse=coarse).spans
    return [span for span in spans if span.role == "subtitle"]


def cues_read(cues, family="Noto Sans"):
    return [(cue.start, cue.end, cue.text) for cue in cues_of(subtitles(cues, family))]


@pytest.mark.slow
@pytest.mark.parametrize(
    "texts",
    [
        ("Bring me the map", "Bring me the maps"),
        ("Bring me the maps", "Bring me the map"),
        ("We leave tomorrow.", "We leave tomorrow?"),
    ],
)
@pytest.mark.parametrize("pause", [0, 0.3])
def test_cues_that_differ_in_their_last_character_are_two(texts, pause):
    cues = [(0.5, 2.0, texts[0]), (2.0 + pause, 3.5 + pause, texts[1])]
    assert cues_read(cues) == cues


def test_subtitles_of_one_character_are_kept():
    texts = ["你明天会来吗", "会", "那我们八点见", "好", "啊？"]
    cues = [(0.5 + 1.5 * n, 1.7 + 1.5 * n, text) for n, text in enumerate(texts)]
    assert cues_read(cues, "Noto Sans CJK SC") == cues


def test_a_line_that_is_said_twice_is_two_cues():
    cues = [(0.5, 2.3, "Carry me home"), (2.7, 4.5, "Carry me home"), (5.0, 6.5, "Over the water")]
    assert cues_read(cues) == cues


def test_a_musical_note_is_never_a_letter():
    cues = [(0.5, 2.5, "♪ Carry me home ♪"), (3.0, 5.5, "♪ Over the water ♪")]
    found = [text.strip("♪ ") for *_times, text in cues_read(cues, "Noto Sans CJK SC")]
    assert found == ["Carry me home", "Over the water"]


@pytest.mark.slow
@pytest.mark.parametrize("coarse", [False, True])
@pytest.mark.parametrize(
    "places",
    [
        (BELOW, ABOVE, BELOW, ABOVE, BELOW),
        ((170, 110), (310, 200), (200, 160), (300, 120), (180, 220)),
    ],
)
def test_captions_are_subtitles_wherever_they_stand(places, coarse):
    texts = ["We should leave", "The bridge is closed", "Take the ferry", "Last call", "Hurry up"]
    cues = [
        (0.5 + 2 * n, 2.3 + 2 * n, *each) for n, each in enumerate(zip(texts, places, strict=True))
    ]
    assert [span.text for span in subtitles(cues, coarse=coarse)] == texts
