import json

import pytest
from pydantic import ValidationError

from reeltext.questions.descriptions import UNDESCRIBED
from reeltext.questions.generators.designer import UNCONFIRMED
from reeltext.questions.verifiers.one_answer import OTHER_TEXT
from tests.support.scenes import pictures_of
from tests.support.screens import Replying, filmed, line, settings_with, written

DESIGN = {
    "scene": "A hut in a meadow.",
    "question": "What is on its door?",
    "when": "When does the text on its door first appear?",
    "answer": "Alpine Rest",
}


def designed(*more, language="English", **changes):
    screen = filmed(line("Alpine Rest", 4, 8, x=500, y=300), *more)
    ask = Replying(lambda _request: json.dumps(DESIGN | changes))
    pictures = pictures_of(screen, {0: "meadow", 20: "desert"})
    settings = {"designer": "m", "templates": False, "language": language}
    return *written(screen, ask, pictures, builder=2, **settings), ask


def test_a_design_becomes_a_scene_question_whose_twin_does_not_quote_the_answer():
    (question,), _, _ = designed()
    assert question.question == "Find this scene: A hut in a meadow. What is on its door?"
    assert question.grounding_question.endswith(DESIGN["when"])
    assert (question.kind, question.start, question.end, question.doubt) == ("scene", 4, 8, None)
    assert question.made_by == ("rapidocr", "m")


def test_it_writes_in_the_language_asked_for_with_no_english_added():
    german = {"scene": "Eine Hütte (meadow)", "question": "Was steht an der Tür?", "when": "Wann?"}
    (question,), _, ask = designed(language="German", **german)
    assert question.question == "Eine Hütte (meadow). Was steht an der Tür?"
    assert "in German." in ask.requests[0].prompt


def test_another_language_needs_a_designer():
    with pytest.raises(ValidationError, match="only a designer can ask in German"):
        settings_with(2, language="German")


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"scene": "Dunes in a desert."}, UNDESCRIBED),
        ({"scene": "An alpine hut in a meadow."}, "the scene gives the answer away"),
        ({"when": 'When does "Alpine Rest" appear?'}, "the scene gives the answer away"),
        ({"scene": 'A meadow with a "No Entry" sign.'}, "the scene quotes text that is not there"),
        ({"when": ""}, "the reply is not a valid question"),
    ],
)
def test_it_passes_the_same_verifiers(changes, reason):
    assert designed(**changes)[:2] == ([], {reason: 1})


@pytest.mark.parametrize(("start", "kept"), [(12, False), (40, True)])
def test_other_text_in_its_place_counts_only_where_the_scene_fits(start, kept):
    questions, dropped, _ = designed(line("Closed Today", start, start + 3, x=500, y=300))
    assert any(question.start == 4 for question in questions) == kept
    assert (OTHER_TEXT in dropped) != kept


def test_an_answer_that_ocr_did_not_read_is_doubted():
    (question,), _, _ = designed(answer="Hütte 7")
    assert question.doubt == UNCONFIRMED
