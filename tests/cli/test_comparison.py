from dataclasses import replace

import pytest

from reeltext.errors import ReeltextError
from reeltext.study.tables import QUESTIONS
from reeltext.tasks.catalog import TASKS
from tests.support.reports import MARKUP
from tests.support.studies import overall, reeltext

NEEDLE = TASKS["needle"].scores


def test_the_gap_and_the_flipped_questions_of_each_task(scored_once):
    found = reeltext(scored_once, "compare", "joker", "oracle", "--json")
    assert [comparison["task"] for comparison in found] == [
        "needle",
        "grounding",
        "dynamics",
        "frame_ocr",
    ]
    anls, flipped = found[0]["gaps"][0], found[0]["flipped"]
    assert (anls["a"], anls["b"], anls["difference"], anls["better"]) == (0, 1, -1, "oracle")
    assert anls["ci_low"] <= -1 < anls["ci_high"] < 0
    assert len(flipped) == anls["n"] == len(scored_once.read(QUESTIONS))
    assert {(flip["right"], flip["a_reply"]) for flip in flipped} == {("oracle", MARKUP)}


def test_only_questions_that_both_answered_count(scored):
    keys = {"domain": "talks", "model": "joker"}
    first, *rest = scored.read(NEEDLE, **keys)
    failed = replace(first, status="error", anls=None, accuracy=None, missed=None)
    scored.write(NEEDLE, [failed, *rest], **keys)
    (found,) = reeltext(
        scored, "compare", "oracle", "joker", "-t", "needle", "-d", "talks", "--json"
    )
    assert found["gaps"][0]["n"] == len(found["flipped"]) == len(rest)
    assert (found["gaps"][0]["ci_low"], found["gaps"][0]["real"]) == (None, False)


def test_the_leaderboards_gap_is_the_one_that_compare_gives(scored_once):
    (found,) = reeltext(scored_once, "compare", "typist", "joker", "-t", "needle", "--json")
    gap, row = found["gaps"][0], overall(scored_once)["typist"]
    assert (row.gap, row.gap_ci_low) == pytest.approx((gap["difference"], gap["ci_low"]))


def test_a_reply_cannot_steer_the_terminal(scored):
    keys = {"domain": "sports", "model": "joker"}
    rows = [replace(row, reply="\x1b[2J[red]x") for row in scored.read(NEEDLE, **keys)]
    scored.write(NEEDLE, rows, **keys)
    printed = reeltext(scored, "compare", "oracle", "joker", "-t", "needle")
    assert "A is better" in printed
    assert "[2J[red]x" in printed
    assert "\x1b" not in printed


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["oracle", "orakle"], "'orakle' has no scores.*typist"),
        (["oracle", "oracle"], "two different"),
        (["oracle", "guided", "-t", "grounding"], "no question in common"),
    ],
)
def test_a_mistake_is_named(scored_once, arguments, cause):
    with pytest.raises(ReeltextError, match=cause):
        reeltext(scored_once, "compare", *arguments)
