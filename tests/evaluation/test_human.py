from dataclasses import replace

import pytest

from reeltext.asking.runner import Runner
from reeltext.errors import ReeltextError
from reeltext.evaluation.questionnaire import Questionnaire
from reeltext.evaluation.results.boards import boards
from reeltext.evaluation.results.leaderboard import standings
from reeltext.evaluation.subset import sample_order
from reeltext.steps.fingerprint import perform
from reeltext.steps.results import BASELINES
from reeltext.steps.step import Work
from reeltext.study.tables import VIDEOS
from reeltext.tasks.catalog import TASKS
from tests.support.reviewing import AGENT, DOCK, GATE, VIDEO, decide, rebuild, small_study

TWINNED = replace(GATE, grounding_question='When does "B12" first appear?')


@pytest.fixture
def study(tmp_path):
    return small_study(tmp_path, [TWINNED, AGENT, DOCK], with_video=True)


def answer_all(study, replies, person="Ada", **scope):
    """Reply by item id, and return each question's task and id in the order asked."""
    questionnaire, asked = Questionnaire(study, person, **scope), []
    while posed := questionnaire.progress().current:
        asked.append((posed.task.name, posed.trial.item.id))
        questionnaire.answer(posed, replies.get(asked[-1], replies.get(asked[-1][1], "")))
    return asked


def human_scores(study, task="needle", metric="anls"):
    perform(BASELINES, Work(study, {}, Runner(study)))
    return dict(study.frame(TASKS[task].scores, model="human").select("id", metric).rows())


def test_answers_are_scored_as_a_models_are_and_stand_apart(study):
    assert human_scores(study) == {}
    replies = {"gate": "b12", "agent": "008", ("grounding", "gate"): "0:03", "score": "1, 2"}
    answer_all(study, replies)
    assert human_scores(study) == {"gate": 1, "agent": pytest.approx(2 / 3), "dock": 0}
    assert human_scores(study, "grounding", "hit_5") == {"gate": 1}
    assert human_scores(study, "dynamics", "event_f1") == {"score": 1}
    needle = next(board for board in boards(standings(study)) if board.task.name == "needle")
    assert [line.model for line in needle.overall().groups["human"]] == ["human"]
    assert needle.ranking("protocol") == []


def test_a_corrected_answer_rescores_and_a_reworded_question_is_asked_again(study):
    answer_all(study, {"gate": "B21", "agent": "007"}, tasks=["needle"])
    rebuild(study, [replace(GATE, answers=("B21",)), replace(AGENT, question="Who?"), DOCK])
    assert human_scores(study) == {"gate": 1, "dock": 0}
    assert answer_all(study, {}, tasks=["needle"]) == [("needle", "agent")]


def test_a_twin_comes_after_its_question_and_nobody_is_asked_what_they_have_seen(study):
    assert answer_all(study, {}, tasks=["grounding"]) == [("grounding", "gate")]
    decide(study, "keep", "dock", reviewer="ada")
    assert answer_all(study, {}, tasks=["needle"]) == [("needle", "agent")]
    assert Questionnaire(study, "Ada", ["needle"]).progress().known == 2
    assert {item for _task, item in answer_all(study, {}, "Bo", tasks=["needle"])} == {
        "gate",
        "dock",
    }


def test_tasks_come_in_turn_whatever_order_they_are_named_in(study):
    asked = answer_all(study, {}, tasks=["grounding", "needle"])
    assert [task for task, _item in asked] == ["needle"] * 3 + ["grounding"]


def test_a_sample_is_the_one_that_models_get(study):
    asked = answer_all(study, {}, tasks=["needle"], sample=2)
    assert {item for _task, item in asked} == set(sample_order(study, TASKS["needle"])[:2])
    with pytest.raises(ReeltextError, match="1 or more"):
        Questionnaire(study, "Ada", sample=0)


def test_a_person_gets_the_stretch_that_a_models_frames_come_from(study):
    study.write(VIDEOS, [replace(VIDEO, duration=900.0)], domain="travel")
    questions = Questionnaire(study, "Ada").questions.values()
    stretches = {(posed.task.name, posed.trial.item.id): posed.stretch for posed in questions}
    start, end = stretches["needle", "gate"]
    assert (end - start, stretches["grounding", "gate"]) == (600, (0, 900))
    assert (stretches["dynamics", "score"], stretches["frame_ocr", "frame"]) == ((0, 20), (12, 12))
