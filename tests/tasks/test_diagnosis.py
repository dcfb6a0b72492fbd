import pytest

from reeltext.study.records import DynamicsReference
from reeltext.tasks.built_in.dynamics import DynamicsResult
from reeltext.tasks.built_in.frame_ocr import FrameOcrResult
from reeltext.tasks.built_in.grounding import GroundingResult
from reeltext.tasks.built_in.needle import NeedleResult
from reeltext.tasks.catalog import TASKS
from reeltext.tasks.diagnosis import evidence_frame
from reeltext.tasks.rows import Prediction
from tests.support.items import a_question

SHOWN = a_question(time=105.0, start=100.0, end=200.0, box=(10, 10, 90, 30))
WRONG, LATE, NO_TIME = (
    NeedleResult(anls=0.0),
    GroundingResult(named_seconds=400.0, seconds=9.0),
    GroundingResult(),
)


def task_of(result):
    return next(task for task in TASKS.values() if issubclass(task.score_row, type(result)))


def cause_of_miss(item, row, result, reads):
    return task_of(result).cause(item, row, result, reads)


def given(*times, status="ok", **more):
    return Prediction(
        id="q", video_id="v", request_key="", prompt="", status=status, times=times, **more
    )


@pytest.mark.parametrize(
    ("row", "result", "reads", "cause"),
    [
        (given(0, 200), WRONG, True, "not_sampled"),
        (given(0, 100), WRONG, True, "lost"),
        (given(0, 100), WRONG, False, "unreadable"),
        (given(0, 100), WRONG, None, None),
        (given(100), WRONG, None, "unreadable"),
        (given(100, crops=((0, 40, 99, 60),)), WRONG, True, "not_sampled"),
        (given(0, status="refused"), WRONG, True, "refused"),
        (given(status="overflow"), WRONG, True, "too_long"),
        (given(0, 100, status="truncated"), WRONG, True, "too_long"),
        (given(0, 130), LATE, True, "lost"),
        (given(0, 131), LATE, True, "not_sampled"),
        (given(0, 100), GroundingResult(named_seconds=600.0), True, "past_end"),
        (given(0, 100), NO_TIME, True, "unparsed"),
    ],
)
def test_the_cause_of_a_miss(row, result, reads, cause):
    assert cause_of_miss(SHOWN, row, result, reads) == cause


def test_a_question_with_no_time_has_no_evidence_to_judge_by():
    untimed = a_question(time=None)
    assert evidence_frame(untimed) is cause_of_miss(untimed, given(0), WRONG, None) is None


def test_the_evidence_frame_is_on_the_grid_only_where_the_text_surely_is():
    assert evidence_frame(SHOWN) == 104
    assert evidence_frame(a_question(time=5.0)) == 5
    assert evidence_frame(a_question(time=5.0, start=4.5, end=5.5)) == 5


def test_values_that_were_mostly_between_frames_were_not_sampled():
    clip = {"id": "d", "video_id": "v", "generator": "", "question": "", "reference": ""}
    item = DynamicsReference(**clip, values=("1", "2", "3"), times=(0, 4, 8), start=0, end=12)
    causes = [
        cause_of_miss(item, row, DynamicsResult(), None) for row in (given(0, 2), given(0, 5))
    ]
    assert causes == ["not_sampled", None]


@pytest.mark.parametrize(
    ("result", "missed"),
    [
        (NeedleResult(anls=0.8, relaxed_accuracy=0.0), True),
        (NeedleResult(anls=0.0, relaxed_accuracy=1.0), False),
        (NeedleResult(accuracy=1.0, relaxed_accuracy=1.0, judge_accuracy=0.0), False),
        (NeedleResult(anls=0.0, judge_accuracy=1.0), False),
        (GroundingResult(hit_30=0.0, hit_60=1.0), True),
        (FrameOcrResult(cer=0.1), False),
        (DynamicsResult(judge_score=2.0), True),
        (DynamicsResult(), None),
    ],
)
def test_what_counts_as_a_miss(result, missed):
    assert task_of(result).is_miss(result) is missed
