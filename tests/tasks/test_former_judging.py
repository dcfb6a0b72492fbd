from dataclasses import replace

import pytest

from reeltext.asking.runner import Runner
from reeltext.evaluation.scores import judged
from reeltext.study.folder import StudyFolder
from reeltext.tasks.built_in.dynamics import Dynamics, DynamicsCase
from reeltext.tasks.built_in.needle import Needle, NeedleCase
from tests.support.scripted import Scripted

CHANGE = DynamicsCase(prediction="12, 15", values=("12", "15"))
GATE = NeedleCase(prediction="K47", answers=("K47",), dataset="egotextvqa")


@pytest.mark.parametrize(
    ("task", "case", "written", "formerly_shown"),
    [
        (Dynamics(), CHANGE, "<think>19?</think>12, 15", "<think>19?</think>12, 15"),
        (Needle(), GATE, "The answer is K47.", "The answer is K47"),
    ],
)
def test_a_verdict_on_a_reply_as_first_shown_is_not_paid_for_again(
    tmp_path, cast, task, case, written, formerly_shown
):
    study = StudyFolder.create(tmp_path)
    judge, ask = cast.add(study, "judge", Scripted(lambda *_: "verdict", usd=1)), Runner(study).ask
    judged(task, [replace(case, prediction=formerly_shown)], ask, "judge")
    (again,) = judged(task, [case], ask, "judge", [written])
    assert (again.judge_reply, len(judge.asked)) == ("verdict", 1)
