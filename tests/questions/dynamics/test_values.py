import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from reeltext.questions.dynamics.candidates import changing_values
from reeltext.questions.dynamics.following import follow
from reeltext.questions.dynamics.places import Place
from reeltext.questions.dynamics.values import ShownValue, is_clock
from reeltext.steps.references import find_dynamics
from reeltext.study.settings import Settings
from reeltext.text.engine import Reading
from reeltext.video.render.scenes import font
from reeltext.video.write import write_video
from tests.support.screens import filmed, line, screen_of, study_of


def candidates(text):
    found = changing_values(text, Settings(), None)
    return {tuple(each.value for each in value.shown) for value in found}


def run(form, values, seconds, **place):
    return [
        line(form.format(v), n * seconds, (n + 1) * seconds, **place) for n, v in enumerate(values)
    ]


def test_each_value_is_followed_in_its_own_place():
    found = candidates(
        filmed(
            line("PLAYER", 0, 60, x=60, y=10),
            *run("{}", [1200, 1450, 1500], 4, x=60, y=42),
            *run("{}", ["×7", "0×8", "×11"], 4, x=600, y=42),
            *run("{}", range(400, 340, -3), 1, x=1100, y=42),
            *run("07:{:02}", range(20), 1, x=1100, y=660),
        )
    )
    assert found == {("1200", "1450", "1500"), ("7", "8", "11")}


def test_line_and_page_numbers_are_no_values():
    gutter = (run("{}", [10 + n, 30 + n, 55 + n], 4, x=5, y=100 + 32 * n) for n in range(5))
    pages = run("Page {}", [3, 4, 7], 4, x=900, y=680)
    assert candidates(screen_of(*(span for spans in gutter for span in spans), *pages)) == set()


@pytest.mark.parametrize(
    ("values", "times", "clock"),
    [
        ("19 18 17 16 15 24 23", range(7), True),
        ("580 570 562 653 644 635", range(6), True),
        ("1 2 3 4 5", range(5), True),
        ("2 3 4 5 6", [0, 1.8, 3.0, 4.3, 5.2], False),
        ("88 72 68 52 48", [0, 3.7, 4.7, 6.8, 8.5], False),
        ("21:19 22:19 22:20 23:20", [0, 9, 20, 31], False),
    ],
)
def test_a_clock_is_told_by_its_pace(values, times, clock):
    assert (
        is_clock([ShownValue(v, t, t + 1) for v, t in zip(values.split(), times, strict=True)])
        == clock
    )


class _Reader:
    def __init__(self, read):
        self.watch = lambda times, boxes: [
            [Reading(read(t), box, 0.99) for box in boxes] for t in times
        ]


@given(st.sets(st.integers(0, 17)))
def test_a_misreading_of_single_frames_never_becomes_a_value(slips):
    def read(time):
        look = round(time * 6)
        return str(900 + look) if look in slips else "38" if time < 1.5 else "40"

    place = Place([line(text, n, n + 1) for n, text in enumerate(["38", "38", "40"])], 0)
    values = [each.value for each in follow(place, (0, 3), _Reader(read))]
    assert values in (["38", "40"], ["38"], ["40"], [])


def test_a_score_that_changes_after_the_last_sample_is_read_from_real_frames(tmp_path):
    def frame(time):
        picture = Image.new("RGB", (480, 270), (40 + round(50 * time) % 150, 110, 60))
        draw = ImageDraw.Draw(picture)
        draw.rectangle((250, 215, 460, 260), "navy")
        draw.text((265, 222), f"LAKE {38 if time < 5.2 else 40}", "white", font(28))
        return time, picture

    write_video(tmp_path / "game.mp4", (frame(n / 10) for n in range(58)), (480, 270), fps=10)
    study = study_of(tmp_path, [tmp_path / "game.mp4"])
    ((question, values),) = find_dynamics(study, "d", None).select("question", "values").rows()
    assert question == 'How does the "LAKE" value at the bottom right of the screen change?'
    assert values == ["38", "40"]


def test_one_box_that_takes_in_an_icon_does_not_widen_the_place():
    lines = [
        line(text, n, n + 1, x=x)
        for n, (text, x) in enumerate([("×31", 90), ("×32", 60), ("×33", 90)])
    ]
    assert Place(lines, 0).box[0] == 90
