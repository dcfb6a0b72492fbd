from reeltext.asking.request import Outcome
from reeltext.evaluation.scores import judged
from reeltext.models.protocol import Answer
from reeltext.tasks.built_in.dynamics import Dynamics, DynamicsCase


def test_refusals_are_not_the_only_rows_scored_while_the_judge_is_down():
    cases = [DynamicsCase(prediction=reply, values=("1", "2")) for reply in ("1, 2", None)]
    waiting = judged(Dynamics(), cases, lambda *_: [Outcome(Answer("error"), ())], "judge")
    assert [Dynamics().score(case, []).judge_score for case in waiting] == [None, None]
