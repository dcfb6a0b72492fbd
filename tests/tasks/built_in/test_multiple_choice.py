from dataclasses import replace
from string import ascii_uppercase

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reeltext.metrics.choices import read_choice
from reeltext.study.settings import Settings
from reeltext.tasks.built_in.multiple_choice import ChoiceQuestion, official_choice
from reeltext.tasks.catalog import TASKS
from tests.support.items import PIXELS, a_question, a_video
from tests.support.screens import line, screen_of

TASK = TASKS["multiple_choice"]
OPTIONS = ("Oslo", "New York", "Plan B", "York")
VIDEO = a_video(20.0)


def a_choice(options=OPTIONS, answers=("New York",), **more):
    return ChoiceQuestion(**vars(a_question(answers=answers, **more)), options=options)


def scored(item, answer, settings=None):
    """`answer` takes a prompt, and replies."""
    settings = settings or Settings()
    request = TASK.plan(item, VIDEO, PIXELS, settings)[0].request
    others = [answer(prompt) for prompt in TASK.rewordings(item, request, settings)]
    case = TASK.with_rewordings(TASK.read(item, VIDEO, answer(request.prompt)), others)
    return TASK.score(case, [])


@pytest.mark.parametrize(
    ("reply", "letter"),
    [
        *((reply, "B") for reply in ("B", " b. ", "(B)", "**B**", "Ｂ", "Option B", "Answer: B")),
        *((reply, "B") for reply in ("B. New York", "b) new york", "New York.", "答案是B", "选B")),
        ("The answer is B.", "B"),
        ('{"answer": "B"}', "B"),
        ("<think>A or C?</think>\\boxed{B}", "B"),
        ("Based on the video, B", "B"),
        ("A sign reads New York.", "B"),
        ("I think it's B", "B"),
        ("Not A. It is B.", "B"),
        ("It is not Oslo but New York", "B"),
        ("B. New York, because A and D are cities that the board does not show", "B"),
        ("A shows Oslo and D shows York, so the correct option is B.", "B"),
        ("A. Oslo is wrong.\nB. New York fits.\nThe best choice is B", "B"),
        ("It says Plan B.", "C"),
        ("York", "D"),
        ("A", "A"),
        ("A is correct", "A"),
        *((reply, None) for reply in ("", "E", "A or B", "A, B", "Oslo or York", "Not B")),
        ("Can't tell. A blurry board.", None),
        ("Gate B12", None),
        ("A. Oslo\nB. New York\nC. Plan B\nD. York", None),
        ("A. Oslo B. New York C. Plan B", None),
        ("I cannot see the video.", None),
    ],
)
def test_a_reply_names_one_option_or_none(reply, letter):
    assert read_choice(reply, OPTIONS) == letter


@pytest.mark.parametrize(
    ("reply", "options", "letter"),
    [
        ("A", ("B", "A"), "A"),
        ("12", ("1", "12", "2"), "B"),
        ("It shows 1.5 litres", ("1", "5", "1.5"), "C"),
        ("是北京", ("上海", "北京"), "B"),
    ],
)
def test_options_that_are_letters_numbers_or_unspaced(reply, options, letter):
    assert read_choice(reply, options) == letter


@given(st.text(max_size=80), st.lists(st.text(min_size=1), min_size=2, max_size=6, unique=True))
def test_no_reply_gives_a_letter_that_is_not_offered(reply, options):
    assert read_choice(reply, options) in {None, *ascii_uppercase[: len(options)]}


@given(st.lists(st.text(min_size=1), min_size=2, max_size=26, unique=True), st.data())
def test_a_bare_letter_is_always_read(options, data):
    letter = data.draw(st.sampled_from(ascii_uppercase[: len(options)]))
    assert read_choice(letter, options) == letter


def test_rotation_exposes_a_liking_for_one_letter():
    fond = scored(a_choice(), lambda _prompt: "B")
    assert (fond.accuracy, fond.rotated_accuracy, fond.circular_accuracy) == (1, 0.25, 0)
    assert (fond.chance_accuracy, fond.chance_circular_accuracy) == (0.25, 1 / 256)
    reader = scored(a_choice(), lambda prompt: prompt[prompt.index(". New York") - 1])
    assert (reader.accuracy, reader.rotated_accuracy, reader.circular_accuracy) == (1, 1, 1)


def test_a_reply_that_names_nothing_is_wrong_and_unparsed():
    result = scored(a_choice(), lambda _prompt: "No idea")
    assert (result.chosen, result.accuracy, result.rotated_accuracy) == (None, 0, 0)


@pytest.mark.parametrize("last", ["None of the above", "Both A and B"])
def test_options_that_refer_to_others_keep_their_order(last):
    prompts = set()
    result = scored(a_choice(("x", "y", last), (last,)), lambda p: prompts.add(p) or "C")
    assert (len(prompts), result.rotated_accuracy) == (1, 1)


def test_rotation_can_be_switched_off():
    settings = Settings(tasks={"multiple_choice": {"rotate": False}})
    assert scored(a_choice(), lambda _prompt: "B", settings).rotated_accuracy is None


def test_several_right_options_must_all_be_named():
    item = a_choice(answers=("Oslo", "York"))
    replies = ("Correct answers: D, A", "A and D", "A", "A, B, D")
    results = [scored(item, lambda _prompt, reply=reply: reply) for reply in replies]
    assert [result.accuracy for result in results] == [1, 1, 0, 0]
    assert results[0].chance_accuracy == 1 / 6


def test_a_public_set_is_also_read_as_its_makers_read_it():
    result = scored(a_choice(dataset="video-mme"), lambda _prompt: "Based on the board, D")
    assert (result.official_accuracy, result.accuracy) == (1, 0)
    readings = [official_choice("Answer: C", name) for name in ("video-mme", "mme-videoocr")]
    assert readings == ["A", "C"]
    assert official_choice("Option C: x", "vidtext") == "C"
    assert scored(a_choice(), lambda _prompt: "B").official_accuracy is None


def test_it_is_shown_the_needle_s_frames():
    settings, video = Settings(needle={"max_frames": 5, "fps": 1}), a_video(700.0)
    views = [
        [planned.request.view for planned in task.plan(a_choice(), video, PIXELS, settings)]
        for task in (TASK, TASKS["needle"])
    ]
    assert views[0] == views[1]
    assert [len(view.times) for view in views[0]] == [5, 5]


def test_distractors_are_like_the_answer_and_from_another_moment():
    shown = ["Lisbon harbour", "Vienna station", "Lisbon harbor", "Madrid airport", "2048"]
    screen = screen_of(
        *(line(text, 10 * n, 10 * n + 5) for n, text in enumerate(shown)),
        line("Dublin castle", 0, 5, y=200),
    )
    question = a_question(answers=("Lisbon harbour",), time=2.0, role="title", tags=("hard",))
    assert not list(TASK.generate(screen, [question], Settings()))
    wanted = Settings(tasks={"multiple_choice": {"generate": True}})
    (item,) = TASK.generate(screen, [question], wanted)
    assert sorted(item.options) == ["Lisbon harbour", "Madrid airport", "Vienna station"]
    assert (item.answers, item.tags, item.model_labelled) == (question.answers, ("hard",), True)
    others = [replace(question, id=str(number)) for number in range(30)]
    places = {one.options.index(one.answers[0]) for one in TASK.generate(screen, others, wanted)}
    assert places == {0, 1, 2}


@pytest.mark.parametrize(
    ("reply", "letter"),
    [
        ("It's B not A", "B"),
        ("I'd say B", "B"),
        ("B - New York", "B"),
        ("B\nThe board shows it, and not A.", "B"),
        ("Neither A nor D. It must be B.", "B"),
        ("A and D are not shown.", None),
        ("Oslo and York are not on the board.", None),
        ("It is not A, B or D.", None),
        ("A. Oslo - no", None),
        ("B. Or maybe D.", None),
        ("B. Wait, I am not sure.", None),
        ("A/B", None),
        ("A is correct. B is correct too.", None),
        ("The board lists vitamin C.", None),
        ("Oslo, although I prefer D", None),
        ("The city next to Oslo", None),
        ("I cannot choose B.", None),
        ("В городе темно.", None),
    ],
)
def test_a_doubtful_reply_is_unparsed(reply, letter):
    assert read_choice(reply, OPTIONS) == letter


def test_two_guesses_are_not_two_right_options():
    assert read_choice("A or D", OPTIONS, wanted=2) is None


def test_the_judge_reads_only_the_replies_that_the_rules_cannot():
    def judged(reply, verdict):
        case = replace(TASK.read(a_choice(), VIDEO, reply), judge_reply=verdict)
        result = TASK.score(case, [])
        return bool(TASK.judge_request(case)), result.judge_accuracy, TASK.is_miss(result)

    assert judged("The Big Apple", '{"letters": ["B"]}') == (True, 1, False)
    assert judged("The Big Apple", '{"letters": ["A", "B"]}') == (True, 0, True)
    assert judged("The Big Apple", "I cannot say") == (True, None, True)
    assert judged("B", "") == (False, 1, False)
    assert judged("B", None) == (False, None, False)
