"""The share of a guided row's answers that are right and also point at the right moment."""

from dataclasses import replace

import pytest

from reeltext.evaluation.results.boards import boards
from reeltext.evaluation.results.findings import findings
from reeltext.evaluation.results.leaderboard import standings
from reeltext.study.tables import QUESTIONS
from reeltext.tasks.diagnosis import right_moments
from tests.evaluation.test_controls import evaluated
from tests.support.items import a_question
from tests.support.studies import oracle


@pytest.mark.parametrize(
    ("known", "moments"),
    [
        ({"time": 12.0, "start": 10.0, "end": 20.0}, (9, 21)),
        ({"time": 12.0}, (9, 15)),
        ({"time": None}, None),
    ],
)
def test_a_cited_moment_must_be_within_a_second_of_the_text(known, moments):
    assert right_moments(a_question(**known)) == moments


def test_a_right_answer_counts_only_where_the_search_found_its_moment(built, cast):
    cast.add(built, "guided", oracle(built), "guided = true")
    cast.add(built, "plain", oracle(built))
    found = evaluated(built, "guided").filter(grounded_accuracy=1)["id"]
    by_id = {question.id: question for question in built.read(QUESTIONS, domain="talks")}
    kept, moved, wrong, untimed = (by_id[name] for name in found[:4])
    later = (moved.start + 6) % 12
    changed = [
        kept,
        replace(moved, time=later, start=later, end=later + 0.5),
        replace(wrong, answers=("something else",)),
        replace(untimed, time=None, start=None, end=None),
    ]
    built.write(QUESTIONS, changed, domain="talks")
    rows = evaluated(built, "guided")
    scores = {name: pair for name, *pair in rows["id", "accuracy", "grounded_accuracy"].rows()}
    assert [scores[question.id] for question in changed] == [[1, 1], [1, 0], [0, 0], [1, None]]
    assert evaluated(built, "plain")["grounded_accuracy"].count() == 0
    (board,) = boards(standings(built))
    assert "point at the right moment, guided scores 0.333" in " ".join(findings(board))
