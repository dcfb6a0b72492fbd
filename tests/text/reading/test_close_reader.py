import numpy as np

from reeltext.text.engine import quad_of
from reeltext.text.reading.close_reader import CloseReader
from tests.support.pictures import Watched, picture

PAGE = [("Harbour report", 30, 30), ("Ships docked: 17", 30, 150), ("Wind is calm", 30, 280)]


def after(first, *frames):
    """The texts of the last frame, and the engine's work since the first."""
    engine = Watched()
    reader = CloseReader(engine)
    reader.advance(first)
    engine.rows, engine.texts = 0, []
    for frame in frames:
        reader.advance(frame)
    return {reading.text for reading in reader.readings}, engine


def test_an_unchanged_frame_costs_nothing():
    texts, engine = after(picture(*PAGE), picture(*PAGE))
    assert texts == {text for text, _, _ in PAGE}
    assert (engine.rows, engine.texts) == (0, [])


def test_only_the_line_whose_small_digit_changed_is_read():
    later = [PAGE[0], ("Ships docked: 18", 30, 150), PAGE[2]]
    texts, engine = after(picture(*PAGE, text_size=12), picture(*later, text_size=12))
    assert texts == {text for text, _, _ in later}
    assert engine.texts == ["Ships docked: 18"]
    assert engine.rows <= 96


def test_a_pointer_beside_a_line_does_not_have_it_read_again():
    pointed = picture(*PAGE)
    pointed[152:170, 500:510] = 0
    texts, engine = after(picture(*PAGE), pointed)
    assert "Ships docked: 17" in texts
    assert "Ships docked: 17" not in engine.texts


def test_scrolled_lines_are_known_again_but_a_changed_one_is_read():
    scrolled = [(text.replace("17", "77"), x, y + 32) for text, x, y in PAGE]
    texts, engine = after(picture(*PAGE), picture(*scrolled))
    assert texts == {text for text, _, _ in scrolled}
    assert engine.texts == ["Ships docked: 77"]


def test_a_slow_dissolve_adds_up_even_beside_a_blinking_cursor():
    old, new = picture(("Score 17", 30, 150)), picture(("Score 18", 30, 150))
    frames = [(old + (new - old.astype(float)) * n / 24).astype(np.uint8) for n in range(1, 25)]
    for frame in frames[::2]:
        frame[150:175, 500:503] = 0
    assert after(old, *frames)[0] - {"|", "I", "1"} == {"Score 18"}


def test_two_rows_that_the_detector_takes_for_one_line_are_read_apart():
    engine = Watched()
    engine.detect = lambda frame, bands, pixels: [quad_of((24, 100, 140, 156))]
    reader = CloseReader(engine)
    reader.advance(picture(("PLAYER", 30, 100), ("025200", 30, 126)))
    assert [reading.text for reading in reader.readings] == ["PLAYER", "025200"]


def test_text_that_leaves_is_forgotten():
    assert after(picture(*PAGE), picture(PAGE[0]))[0] == {"Harbour report"}


def test_a_new_frame_size_is_read_afresh():
    assert after(picture(*PAGE), picture(("Exit 9", 9, 9), size=(321, 181)))[0] == {"Exit 9"}


def test_a_counter_is_read_where_it_was_when_the_detector_overlooks_it():
    engine = Watched()
    reader = CloseReader(engine)
    reader.advance(picture(("45 HP", 30, 150)))
    engine.detect = lambda frame, bands, pixels: []
    reader.advance(picture(("29 HP", 30, 150)))
    assert [reading.text for reading in reader.readings] == ["29 HP"]
    reader.advance(picture())
    assert reader.readings == []
