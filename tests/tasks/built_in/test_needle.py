import pytest
from hypothesis import given
from hypothesis import strategies as st

from reeltext.study.settings import Settings
from reeltext.tasks.built_in.needle import Needle, NeedleCase, prediction_from
from tests.support.items import PIXELS, a_question, a_video


def score(prediction, answers, strangers=(), **more):
    others = [NeedleCase(prediction="", answers=(text,)) for text in strangers]
    return Needle().score(NeedleCase(prediction=prediction, answers=tuple(answers), **more), others)


def windows(time, duration, question_id="q", **needle):
    settings = Settings(needle={"max_frames": 600, **needle})
    planned = Needle().plan(
        a_question(id=question_id, time=time), a_video(duration), PIXELS, settings
    )
    return {one.window_minutes: one.request.view.times for one in planned}


@pytest.mark.parametrize(
    ("prediction", "answers", "anls", "accuracy"),
    [
        ("dog       ", ["cat"], 0.0, 0.0),
        ("13", ["12"], 0.0, 0.0),
        ("hallo", ["hello", "xyz"], 0.8, 0.0),
        ("  Gate   B12 ", ["gate b12"], 1.0, 1.0),
        ("", ["exit"], 0.0, 0.0),
        ("", ["A"], 0.0, 0.0),
        ("cafe\u0301", ["caf\xe9"], 1.0, 1.0),
        ("7", ["007"], 0.0, 0.0),
        ("北京西站", ["北京南站"], 0.75, 0.0),
    ],
)
def test_scores(prediction, answers, anls, accuracy):
    result = score(prediction, answers)
    assert (result.anls, result.accuracy) == (pytest.approx(anls), accuracy)


@pytest.mark.parametrize(
    ("reply", "answer", "prediction"),
    [
        (' "Gate B12". ', "Gate B12", "Gate B12"),
        ("**“Exit 9.”**", "Exit 9", "Exit 9"),
        ("Acme Inc.", "Acme Corp.", "Acme Inc."),
        ("__init__", "__init__", "__init__"),
        ('"a" or "b"', "a", '"a" or "b"'),
        ("Wait...", "Go", "Wait..."),
    ],
)
def test_a_reply_loses_only_its_wrapping(reply, answer, prediction):
    assert prediction_from(reply, [answer]) == prediction


def test_chance_is_the_score_of_other_questions_answers():
    assert score("", ["exit"], strangers=["exit", "shop"]).chance_accuracy == 0.5


def test_a_public_set_is_scored_by_its_own_rules():
    assert score("13", ["12"], dataset="m4-vitevqa").anls == 0.5
    assert score("the shop", ["Shop"], dataset="m4-vitevqa").accuracy == 1


def test_no_reply_is_wrong_even_where_an_empty_one_would_match():
    assert score("", ["A"], dataset="m4-vitevqa").accuracy == 1
    assert score(None, ["A"], dataset="m4-vitevqa").accuracy == 0


def test_egotextvqa_takes_the_judges_verdict():
    result = score("a", ["b"], dataset="egotextvqa", judge_reply='{"correct": "yes", "score": 4}')
    assert (result.judge_accuracy, result.judge_rating) == (1, 4)


@given(st.floats(120, 4000), st.floats(0, 0.999), st.sampled_from(["shared", "independent"]))
def test_windows_are_whole_on_the_grid_and_hold_the_evidence(duration, place, style):
    time = duration * place // 2 * 2
    planned = windows(time, duration, windows=style, window_minutes=[2, 10, 20])
    assert set(planned) == {minutes for minutes in (2, 10, 20) if minutes * 60 <= duration + 0.005}
    for minutes, times in planned.items():
        assert time in times
        assert times == tuple(times[0] + 2.0 * step for step in range(minutes * 30))
        assert times[0] >= 0
        assert times[-1] < duration


def test_shared_windows_tile_the_video_and_independent_ones_do_not():
    def distinct(style):
        return len({windows(t, 1200, f"q{t}", windows=style)[2] for t in range(0, 1200, 20)})

    assert distinct("shared") <= 11
    assert distinct("independent") > 40


def test_a_short_video_or_a_question_without_a_time_is_asked_whole():
    assert windows(4, 9) == {None: (0, 2, 4, 6, 8)}
    assert len(windows(None, 300)[None]) == 150


def test_the_quick_preset_thins_a_window_evenly():
    times = windows(300, 900, max_frames=32)[10]
    assert len(times) == 32
    assert times[-1] - times[0] > 570


def test_a_question_that_looks_like_a_template_stays_text():
    question = a_question(question="What follows {question} {0}?")
    (planned,) = Needle().plan(question, a_video(10), PIXELS, Settings())
    assert planned.request.prompt.startswith("What follows {question} {0}?\n")


@given(st.floats(0, 899), st.floats(0, 899))
def test_every_window_of_a_question_on_two_moments_holds_both(time, second_time):
    question = a_question(time=time, second_time=second_time, kind="two_moments")
    planned = Needle().plan(question, a_video(900), PIXELS, Settings())
    assert planned
    for one in planned:
        start, end = one.window
        assert 0 <= start <= min(time, second_time) <= max(time, second_time) < end <= 900
        assert end - start == (one.window_minutes or 15) * 60
