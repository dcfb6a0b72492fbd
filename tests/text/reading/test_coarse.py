from unittest.mock import patch

import numpy as np
import pytest

from reeltext.text.engine import quad_of
from reeltext.text.engines.catalog import EngineChoice
from reeltext.text.likeness import letters
from reeltext.text.reading import regions
from reeltext.text.reading.coarse_reader import CoarseReader
from tests.support.pictures import Watched, picture
from tests.support.watching import read_frames, story

SIZE = (640, 360)
PAGE = ["Harbour report", "Ships docked: 17", "Wind is calm today", "The ferry leaves at noon"]


@pytest.fixture
def engine(monkeypatch):
    watched = Watched()
    monkeypatch.setattr(EngineChoice, "load", lambda _choice: watched)
    return watched


def page(texts, top=60):
    return picture(*((text, 30, top + 50 * n) for n, text in enumerate(texts)))


def coarsely(*shots):
    """Each shot is (seconds, a picture)."""
    pictures = [frame for seconds, frame in shots for _ in range(round(2 * seconds))]
    frames = [(index / 2, frame) for index, frame in enumerate(pictures)]
    return read_frames(frames, len(frames) / 2, SIZE, coarse=True)


def test_a_page_that_scrolls_is_read_once(engine):
    spans = coarsely((2, page(PAGE)), (2, page(PAGE, 23)), (2, page(PAGE, 110))).spans
    assert [(span.text, span.start, span.end) for span in spans] == [(x, 0, 6) for x in PAGE]
    assert sorted(engine.texts) == sorted(PAGE)


def test_a_page_that_comes_back_needs_no_ocr_and_one_that_differs_by_a_digit_does(engine):
    other, later = page(["Lost property office"], 300), [x.replace("17", "18") for x in PAGE]
    timeline = coarsely((2, page(PAGE)), (2, other), (2, page(PAGE)), (2, other), (2, page(later)))
    assert {(x, 4, 6) for x in PAGE} | {(x, 8, 10) for x in later} < set(story(timeline))
    assert [sample.time for sample in timeline.samples if sample.read] == [0, 2, 8]
    assert engine.texts[len(PAGE) :] == ["Lost property office", "Ships docked: 18"]


def test_only_the_line_whose_digit_changed_is_read_again(engine):
    later = [text.replace("17", "18") for text in PAGE]
    found = story(coarsely((2.5, page(PAGE)), (2.5, page(later))))
    assert {("Ships docked: 17", 0, 2.5), ("Ships docked: 18", 2.5, 5)} < set(found)
    assert engine.texts[len(PAGE) :] == ["Ships docked: 18"]


def test_a_webcam_is_looked_at_ever_less_and_hides_no_new_line(engine):
    random = np.random.default_rng(0)

    def with_webcam(frame):
        frame[240:, 480:] = random.integers(0, 256, (12, 16, 3)).repeat(10, 0).repeat(10, 1)
        return frame

    shots = [(0.5, with_webcam(page(PAGE[: 1 + (half >= 60)]))) for half in range(80)]
    timeline = coarsely(*shots)
    assert story(timeline) == [(PAGE[0], 0, 40), (PAGE[1], 30, 40)]
    assert sum(sample.read for sample in timeline.samples) < len(timeline.samples) / 2


def test_a_line_that_is_found_late_starts_when_it_came(engine, monkeypatch):
    advance = CoarseReader.advance
    monkeypatch.setattr(
        CoarseReader, "advance", lambda own, at, *rest: at.time >= 7 and advance(own, at, *rest)
    )
    shots = (2.5, page([])), (2, page(PAGE[:1])), (1.5, page(PAGE[:2]))
    later = page([PAGE[0], "Ships docked: 18"])
    assert story(coarsely(*shots, (4, later))) == [(PAGE[0], 2.5, 10), ("Ships docked: 18", 6, 10)]


def test_a_line_that_grows_past_its_region_is_read_whole(engine):
    text = "The ferry leaves at noon from the north pier"
    assert story(coarsely((3, page([text[:24]])), (3, page([text]))))[-1] == (text, 3, 6)


def test_a_piece_that_overlaps_a_known_line_is_read_with_it(engine):
    text, detect = "The ferry leaves at noon from the north pier", engine.detect

    def from_its_middle(crop, bands, pixels):
        quads = detect(crop, bands, pixels)
        return [np.maximum(quad, [205, 0], dtype=np.float32) for quad in quads]

    first = iter([detect])
    engine.detect = lambda *arguments: next(first, from_its_middle)(*arguments)
    with patch.object(regions, "_extent", lambda _wanted, limit, *_: (0, limit)):
        found = story(coarsely((3, page([text[:24]])), (3, page([text]))))
    assert found[-1] == (text, 3, 6)


def test_small_text_in_a_loose_outline_is_read_again_in_a_tight_one(engine):
    frame = picture(("This is a Text Widget", 200, 170), text_size=11)
    engine.detect = lambda crop, bands, pixels: [quad_of((192, 150, 312, 205))]
    frames = [(half / 2, frame) for half in range(4)]
    with patch.object(regions, "_extent", lambda _wanted, limit, *_: (0, limit)):
        engine.engine = EngineChoice().spec.load(EngineChoice(quick=True).options)
        (span,) = read_frames(frames, 2, SIZE, coarse=True).spans
    assert (span.text, span.confidence > 0.95) == ("This is a Text Widget", True)
    assert len(engine.texts) == 2


@pytest.mark.parametrize("rows", [1, 5], ids=["a lone line", "a paragraph"])
def test_small_text_that_comes_onto_a_large_page_is_found(engine, rows):
    size, notice = (1920, 1080), [f"assertion failed at line {n}" for n in range(61, 61 + rows)]
    code = picture(
        *((f"int total{n} = {n};", 40, 30 + 36 * n) for n in range(28)), size=size, text_size=24
    )
    lines = [(text, 1560, 200 + 14 * n) for n, text in enumerate(notice)]
    later = code.copy()
    later[:, 1500:] = picture(*lines, size=size, text_size=11)[:, 1500:]
    frames = [(half / 2, later if half >= 4 else code) for half in range(14)]
    spans = read_frames(frames, 7, size, coarse=True).spans
    found = [(letters(span.text), span.start, span.end) for span in spans if span.start]
    assert sorted(found) == [(letters(text), 2, 7) for text in notice]
