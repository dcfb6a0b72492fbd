from dataclasses import replace
from types import SimpleNamespace

import pytest

from reeltext.asking.request import Outcome
from reeltext.errors import ReeltextError
from reeltext.models.protocol import Answer
from reeltext.questions.designer.design import VideoDesign
from reeltext.questions.designer.rounds import design_questions
from reeltext.text.engine import Reading
from tests.support.designing import check, guesses, large_times, proposal, survey_of
from tests.support.screens import assert_adds_up, drops, line, screen_of, settings_with

SIGNS = [line("Oslo Central", 0, 10), line("Bergen West", 10, 20), line("Tromso Quay", 20, 30)]
QUESTION = "Which station is named on the grey platform?"
PENDING = Answer("pending")


class Models:
    """An `Ask` that replies by round. The designer writes `drafts` about the moment at 15 s."""

    def __init__(self, drafts, checks, repairs=(), second_checks=None, guess="?"):
        self.replies = {
            "proposing questions": lambda r: proposal(*drafts * (large_times(r)[0] == 15)),
            "checking questions": lambda _: checks,
            "repairing questions": lambda _: proposal(*repairs),
            "checking repaired questions": lambda _: second_checks,
            "asking questions with no frames": lambda _: guess,
            "guessing answers": lambda request: guesses(request, "Somewhere"),
        }
        self.rounds, self.guessed_at = [], []

    def __call__(self, model, requests, label):
        purpose = label.partition(", ")[2]
        asked = self.guessed_at if purpose == "guessing answers" else self.rounds
        asked += [(purpose, model, requests)] * bool(requests)
        replies = map(self.replies[purpose], requests)
        return [Outcome(Answer("ok", r) if isinstance(r, str) else r, ()) for r in replies]


@pytest.fixture
def design(tmp_path):
    def run(models, signs=SIGNS, videos=1, reader=None, **more):
        settings = settings_with(designer="one", checker="other", **more)
        text = screen_of(*signs, seconds=30)
        designs = [
            VideoDesign(survey_of(text, tmp_path, size=(160, 90)), settings) for _ in range(videos)
        ]
        design_questions(designs, settings, models, "trains")
        questions, funnel = designs[0].result(reader)
        assert_adds_up(funnel, len(questions))
        return questions, drops(funnel), designs[0].is_finished

    return run


def test_a_draft_stays_if_the_checker_reads_its_answer_among_rivals(design):
    models = Models([(QUESTION, "Bergen West")], check(("BERGEN WEST", 15)))
    (question,), _drops, is_finished = design(models)
    assert is_finished
    assert (question.time, question.start, question.end) == (15, 10, 20)
    assert (question.doubt, question.made_by) == (None, ("rapidocr", "one", "other"))
    assert question.grounding_question
    _purpose, model, (request,) = models.rounds[1]
    assert model == "other"
    assert "Bergen" not in request.prompt
    assert {5, 25} <= set(question.rivals)
    assert large_times(request) == sorted([15, *question.rivals])
    assert not any(10 <= time < 20 for time in question.rivals)


def test_a_draft_that_a_second_moment_fits_is_repaired_with_that_moment_in_view(design):
    two = check(("Bergen West", 15), ("Tromso Quay", 25))
    repair = ("Which station comes after Oslo Central?", "Bergen West")
    models = Models([(QUESTION, "Bergen West")], two, [repair], check(("Bergen West", 15)))
    (question,), *_ = design(models, videos=3)
    assert question.question == repair[0]
    assert [len(requests) for *_, requests in models.rounds] == [9, 3, 3, 3]
    request = models.rounds[2][2][0]
    assert large_times(request) == [15, 25]
    assert "Tromso Quay" in request.prompt


@pytest.mark.parametrize(
    ("verdict", "fault"),
    [
        (check(), "no moment fits it"),
        (check(("Bergen East", 15)), "the checker read another answer"),
        (check(("Bergen West", 15), ("?", 3)), "a second answer fits"),
        (check(("Bergen West", 15), true=False), "it says something untrue"),
        (check(("Bergen West", 15), natural=False), "it is not a natural question"),
        (check(("Bergen West", 15), legible=False), "its answer is not wholly legible"),
        ("Looks fine to me.", "the checker gave no verdict"),
    ],
)
def test_a_draft_is_repaired_only_once(design, verdict, fault):
    models = Models([(QUESTION, "Bergen West")], verdict, [("Where?", "Bergen West")], verdict)
    questions, dropped, is_finished = design(models)
    assert (questions, is_finished, len(models.rounds)) == ([], True, 4)
    assert dropped[f"{fault}, even after a repair"] == 1


def test_a_thumbnail_of_the_same_showing_is_no_second_answer(design):
    models = Models([(QUESTION, "Bergen West")], check(("Bergen West", 15), ("?", 12)))
    assert len(design(models)[0]) == 1


def test_an_answer_that_ocr_did_not_read_stays_with_a_doubt_and_no_twin(design):
    (question,), *_ = design(Models([(QUESTION, "Берген")], check(("Берген", 15))))
    assert question.doubt == "OCR did not read this answer."
    assert question.start is question.grounding_question is None


@pytest.mark.parametrize(
    "signs",
    [
        [SIGNS[0], replace(SIGNS[1], start=0), line("Track 2", 10, 20, y=300), SIGNS[2]],
        [SIGNS[0], line("Bergen West", 2, 4, y=300), *SIGNS[1:]],
    ],
    ids=["from the start", "shown earlier"],
)
def test_there_is_no_twin_unless_the_first_appearance_is_fair(design, signs):
    (question,), *_ = design(Models([(QUESTION, "Bergen West")], check(("Bergen West", 15))), signs)
    assert question.grounding_question is None


@pytest.mark.parametrize(("shown_from", "has_twin"), [(10, True), (7, False), (12, False)])
def test_there_is_no_twin_unless_the_frames_bear_out_its_start(design, shown_from, has_twin):
    def watch(times, boxes):
        return [[Reading("Bergen West" * (time >= shown_from), boxes[0], 1.0)] for time in times]

    models = Models([(QUESTION, "Bergen West")], check(("Bergen West", 15)))
    (question,), *_ = design(models, reader=SimpleNamespace(watch=watch))
    assert bool(question.grounding_question) == has_twin


@pytest.mark.parametrize(
    ("draft", "reason"),
    [
        (("Whose address is on the sign?", "kari.nordmann@example.com"), "it holds personal data"),
        (("Is Bergen West named?", "Bergen West"), "it gives its answer away"),
        ((QUESTION, " "), "it lacks a question or an answer"),
    ],
)
def test_an_unfit_draft_is_not_paid_to_be_checked(design, draft, reason):
    models = Models([draft], None)
    questions, dropped, _ = design(models)
    assert (questions, dropped[reason], len(models.rounds)) == ([], 1, 1)


@pytest.mark.parametrize(("times", "is_kept"), [((5, 15), True), ((15,), False)])
def test_a_question_on_two_moments_must_need_both(design, times, is_kept):
    models = Models([], None)
    companion = {}

    def propose(request):
        if len(shown := large_times(request)) == 1:
            return proposal()
        companion["time"] = shown[1]
        fields = {"kind": "two_moments", "answer_time": shown[1]}
        return proposal(("Which station comes next?", "Elsewhere", fields))

    def answer(_request):
        return check(("Elsewhere", *(companion["time"] if t == 15 else t for t in times)))

    models.replies |= {"proposing questions": propose, "checking questions": answer}
    questions, dropped, _ = design(models)
    if is_kept:
        assert [(q.kind, q.time, q.second_time) for q in questions] == [
            ("two_moments", companion["time"], 5)
        ]
    else:
        assert (questions, dropped["one frame answers it"]) == ([], 1)


def test_a_draft_that_the_checker_guesses_unseen_is_replaced(design):
    repair = ("Which platform is named?", "Track 9")
    models = Models(
        [(QUESTION, "Bergen West")], check(("Bergen West", 15)), [repair], check(("Track 9", 15))
    )
    models.replies["guessing answers"] = lambda request: guesses(request, "Oslo", "bergen west")
    (question,), *_ = design(models)
    assert question.answers == ("Track 9",)
    assert "guessed" in models.rounds[2][2][0].prompt
    for _purpose, model, (request,) in models.guessed_at:
        assert (model, request.view.times) == ("other", ())
        assert "Bergen" not in request.prompt


def test_nothing_is_kept_or_repaired_before_the_guesses_are_in(design):
    models = Models([(QUESTION, "Bergen West")], check(("Bergen West", 15)))
    models.replies["guessing answers"] = lambda _: PENDING
    assert design(models)[::2] == ([], False)
    assert len(models.rounds) == 2


def test_a_draft_that_the_checker_made_no_guess_at_stays_with_a_doubt(design):
    models = Models([(QUESTION, "Bergen West")], check(("Bergen West", 15)))
    models.replies["guessing answers"] = lambda _: "I cannot see the video."
    (question,), *_ = design(models)
    assert "no guess" in question.doubt


def test_the_blind_gate_is_asked_beside_the_checker(design):
    draft = [(QUESTION, "Bergen West")]
    waiting = Models(draft, PENDING, guess=PENDING)
    assert design(waiting, blind_gate="gate")[::2] == ([], False)
    assert [model for _, model, _ in waiting.rounds] == ["one", "other", "gate"]
    guessing = Models(draft, check(("Bergen West", 15)), guess="Bergen West.")
    questions, dropped, _ = design(guessing, blind_gate="gate")
    assert (questions, dropped["answered with no frames"]) == ([], 1)


def test_a_model_that_is_not_shown_every_picture_stops_the_build(design):
    def thinning(_model, requests, _label):
        return [Outcome(Answer("ok", proposal()), (0.0,), "thin") for _ in requests]

    with pytest.raises(ReeltextError, match="cannot take 4 large pictures"):
        design(thinning)


def test_the_designer_is_not_told_personal_data_that_ocr_read(design):
    signs = [*SIGNS, line("kari.nordmann@example.com", 10, 20)]
    design(models := Models([], check()), signs)
    prompts = [request.prompt for request in models.rounds[0][2]]
    assert any("Bergen West" in prompt for prompt in prompts)
    assert not any("nordmann" in prompt for prompt in prompts)


@pytest.mark.parametrize(("read", "is_kept"), [("1-x^7", True), ("1-x^4", False)])
def test_a_formula_may_be_typed_in_another_way(design, read, is_kept):
    models = Models([(QUESTION, "1-x⁷")], check((read, 15)))
    design(models)
    assert (len(models.rounds) == 2) == is_kept
