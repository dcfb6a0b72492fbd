"""A model that looks for itself, from its file to the leaderboard."""

import json

import pytest

from reeltext.errors import ReeltextError
from reeltext.study.tables import QUESTIONS
from tests.support.scripted import Scripted
from tests.support.studies import configure, overall, reeltext

pytestmark = pytest.mark.slow


def seeker(study, **prices):
    """It looks at the evidence in its first turn, and answers in its second."""
    known = {row.question: row for row in study.read(QUESTIONS)}

    def reply(prompt, _times):
        facts = json.loads(prompt.splitlines()[-1])
        item = known[facts["task"].splitlines()[0]]
        if len(facts["steps"]) == 1:
            return json.dumps({"action": "look", "looks": [{"time": item.time}]})
        answer = {"answer": item.answers[0], "evidence_time": item.time}
        return json.dumps({"action": "answer", **answer})

    model = Scripted(reply, **prices)
    model.fits = lambda _group: True
    return model


def test_an_agent_is_priced_capped_stored_and_ranked_apart(built, cast):
    model = cast.add(built, "a", seeker(built, usd=0.01, worst_usd=0.01), more="agent = true")
    line, count = ("evaluate", "-m", "a", "-t", "needle"), len(built.read(QUESTIONS))
    (price,) = reeltext(built, *line, "--dry-run", "--json")
    assert (price["requests"], model.asked) == (5 * count, [])

    configure(built, spending_cap_usd=0.035)
    reeltext(built, *line)
    assert len(model.asked) == 3
    configure(built, spending_cap_usd=100)
    reeltext(built, *line)
    row = overall(built)["a"]
    assert (row.role, row.value, len(model.asked)) == ("agent", 1, 2 * count)
    assert row.usd == pytest.approx(0.02 * count)
    assert overall(built, "grounded_accuracy")["a"].value == 1
    assert reeltext(built, *line, "--dry-run", "--json")[0]["requests"] == 0


def test_ask_makes_any_model_an_agent(built, cast):
    question = built.read(QUESTIONS)[-1]
    cast.add(built, "m", seeker(built))
    line = "ask", question.video_id, question.question, "--agent", "--json"
    found = reeltext(built, *line, "-m", "m")
    assert (found["answer"], found["time"]) == (question.answers[0], question.time)
    assert question.answers[0] in found["text"]
    with pytest.raises(ReeltextError, match="export requests"):
        reeltext(built, *line, "-m", "offline/later")
    with pytest.raises(ReeltextError, match="--model"):
        reeltext(built, *line, "-m", "ocr-lookup")
