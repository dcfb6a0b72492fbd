import pytest

from benchmarks.agreement import HALVES, agreement_rows, read_replies, tuning_errors, with_verdicts
from reeltext.errors import ReeltextError
from reeltext.study.folder import StudyFolder
from tests.support.scripted import Scripted

REPLIES = [
    "$2.30,It costs $2.30.,right,yes",
    "$2.30,$1.00,wrong,no",
    "$2.30,,wrong,no",
    "NYC,New York,right,",
]


@pytest.fixture
def file(tmp_path):
    rows = (f"Question {number}?,{reply}" for number in range(12) for reply in REPLIES)
    (tmp_path / "r.csv").write_text("\n".join(["question,reference,reply,label,judge", *rows]))
    return tmp_path / "r.csv"


def test_each_half_has_whole_questions_and_each_score_s_rates(file):
    replies = read_replies(file, seed=0)
    rates = {
        (row["half"], row["score"]): (row["agreement"], row["false_credit_rate"])
        for row in agreement_rows(replies)
    }
    wanted = {"relaxed_accuracy": (0.75, 0), "accuracy": (0.5, 0), "anls": (0.25, 0.5)}
    wanted["judge"] = (1, 0)
    assert rates == {(half, score): wanted[score] for half in HALVES for score in wanted}
    assert len(tuning_errors(replies)) == sum(r.half == "tuning" for r in replies) / len(REPLIES)


def test_a_named_judge_takes_the_place_of_the_file_s(file, tmp_path, cast):
    study = StudyFolder.create(tmp_path / "study")
    cast.add(study, "kind", Scripted(lambda *_: '{"correct": "yes", "score": 5}'))
    rows = agreement_rows(with_verdicts(read_replies(file, 0), study, "kind"))
    assert {row["false_credit_rate"] for row in rows if row["score"] == "judge"} == {0.5}


def test_a_label_that_is_no_verdict_is_named(file):
    file.write_text("question,reference,reply,label\nq,a,b,maybe")
    with pytest.raises(ReeltextError, match="line 2: label: 'maybe'"):
        read_replies(file, 0)
