import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reeltext.questions.descriptions import UNDESCRIBED, Describer, text_free_versions
from reeltext.questions.draft import Rejection
from reeltext.questions.funnel import MODEL_ERROR
from tests.support.scenes import pictures_of
from tests.support.screens import DOWN, Replying, line, screen_of, settings_with


@pytest.mark.parametrize(
    ("reply", "longest"),
    [
        ("A red bus waits at a stop.", "a red bus waits at a stop"),
        ("The image shows a red bus at a stop. It is late.", "a red bus at a stop"),
        ('A car is on a road with a sign that says "STOP".', "a car is on a road with a sign"),
        ("A game is in progress between the Kings and the Spurs.", "a game is in progress"),
        ("A match is under way, with the score at 2-1.", "a match is under way"),
        (
            'A shop with a sign that says "Salt, Oil" and a man in a hat.',
            "a shop with a sign and a man in a hat",
        ),
        ("A black Volkswagen car is parked.", "a black car is parked"),
        ("A man sits at a desk, with a tall", "a man sits at a desk"),
        (
            "A game with players in white and blue shirts and a",
            "a game with players in white and blue shirts",
        ),
        ("A shelf holds many books, all on computer vision.", "a shelf holds many books"),
        ('"Exit" is written here.', None),
        ("", None),
    ],
)
def test_a_description_ends_before_any_claim_about_text(reply, longest):
    assert (text_free_versions(reply, "Computer Vision") or [None])[-1] == longest


_WORDS = ["a", "dog", "with", "and", ",", '"Sale"', "42", "reads", "Paris", "runs", ".", "(", "\n"]


@given(st.lists(st.sampled_from(_WORDS), max_size=20), st.text(max_size=20))
def test_no_version_holds_a_quote_a_digit_or_a_name(words, on_screen):
    for version in text_free_versions(" ".join(words), on_screen):
        assert not re.search(r'["\d]|reads| Paris', version)


def describer(ask, **questions):
    screen = screen_of(line("Inn", 0, 30), seconds=30)
    pictures = pictures_of(screen, {0: "meadow", 10: "desert", 20: "cave", 25: "meadow"})
    return Describer(screen, pictures, settings_with(2, **questions), ask)


def test_moments_that_look_alike_share_one_request_on_a_frame_without_its_text():
    ask = Replying(lambda _request: "Cows graze in a meadow.")
    own = describer(ask)
    assert own.describe(3) == own.describe(27) == "cows graze in a meadow"
    (request,) = ask.requests
    assert request.view.video.boxes == (line("Inn", 0, 30).box,)


def test_a_description_of_another_moment_is_rejected():
    assert describer(Replying(lambda _: "Cows graze in a meadow.")).describe(12) == Rejection(
        UNDESCRIBED
    )


def test_the_number_of_descriptions_follows_the_quota():
    ask = Replying(lambda _request: "Nothing much is going on.")
    own = describer(ask, per_video=2)
    assert [own.describe(time) for time in (0, 10, 20)][-1].reason == "enough scenes are described"
    assert len(ask.requests) == 2


def test_a_describer_that_is_down_is_a_model_error():
    assert describer(Replying(lambda _request: DOWN)).describe(0) == Rejection(MODEL_ERROR)
