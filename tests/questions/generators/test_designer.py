import json

import pytest

from reeltext.models.protocol import Answer
from reeltext.questions.funnel import MODEL_ERROR
from reeltext.questions.generators import designer
from reeltext.questions.verifiers.gates import MANY_PLACES
from tests.support.screens import DOWN, Replying, line, screen_of, slides, written

BOARD = screen_of(line("Departures", 10, 20, size=50), line("Oslo flight B12", 12, 20, y=400))


def design(answer, scene="An airport board", question="Which flight goes north?"):
    return f"```json\n{json.dumps({'scene': scene, 'question': question, 'answer': answer})}\n```"


def designed(screen, reply, **questions):
    ask = Replying(reply if callable(reply) else lambda request: reply)
    return *written(screen, ask, **{"designer": "m", "templates": False} | questions), ask.requests


def test_a_confirmed_answer_takes_its_lines_evidence():
    (question,), _, requests = designed(BOARD, design("B12"))
    assert question.question == "Find this scene: An airport board. Which flight goes north?"
    assert (question.start, question.end, question.box) == (12, 20, BOARD.spans[1].box)
    assert (question.doubt, question.made_by, len(requests)) == (None, ("rapidocr", "m"), 1)
    assert "first appear" in question.grounding_question


def test_an_answer_that_ocr_cannot_confirm_goes_to_review():
    screen = screen_of(*BOARD.spans, changes={10: 0.8, 20: 0.8})
    (question,), _, _ = designed(screen, design(747))
    assert (question.answers, question.doubt) == (("747",), designer.UNCONFIRMED)
    assert (question.start, question.end, question.box) == (10, 20, None)


@pytest.mark.parametrize("helped", [True, False])
def test_ocr_help_is_a_setting(helped):
    _, _, (request,) = designed(BOARD, design("B12"), ocr_help=helped)
    assert ("Oslo flight B12" in request.prompt) is helped


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (design("B12", scene="A board that lists B12"), "the answer is in the question"),
        (Answer("refused"), "the model refused"),
        ("", designer.INVALID),
        (DOWN, MODEL_ERROR),
    ],
)
def test_a_bad_design_is_dropped_with_its_reason(reply, reason):
    assert designed(BOARD, reply)[:2] == ([], {reason: 1})


def test_one_wording_with_two_answers_fits_neither_place():
    screen = screen_of(line("Flight B12", 10, 20), line("Flight C40", 60, 70))
    result = designed(screen, lambda r: design("B12" if r.view.times[0] < 30 else "C40"))
    assert result[:2] == ([], {MANY_PLACES: 2})


def test_a_quoted_line_picks_out_an_answer_that_is_shown_twice():
    screen = screen_of(*BOARD.spans, line("B12", 60, 61))
    assert designed(screen, design("B12"))[1] == {MANY_PLACES: 1}
    assert designed(screen, design("B12", scene='A board headed "Departures"'))[0][0].start == 12


def test_a_model_that_writes_no_json_is_asked_for_each_field():
    def reply(request):
        if request.prompt.startswith(designer.STOCK_QUESTION):
            return ' "Departures".'
        return "A dark board." if request.prompt == designer.SCENE_PROMPT else "It shows a board"

    (question,), _, _ = designed(BOARD, reply)
    assert question.answers == ("Departures",)
    assert 'A dark board, with the text "Oslo flight B12"' in question.question


def test_templates_fill_what_the_designer_leaves_of_the_quota():
    def reply(request):
        number = int(request.view.times[0] // 5)
        return design(number + 5000, scene=f'The slide for "Gate {number + 100}"')

    questions, _, requests = designed(slides(50), reply, templates=True, per_video=6)
    generators = sorted(question.generator for question in questions)
    assert generators == ["designer"] * 3 + ["template:label"] * 3
    assert len(requests) == 3
