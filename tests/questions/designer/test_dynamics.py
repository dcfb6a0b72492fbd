import json

import pytest

from reeltext.questions.designer.dynamics import Clip, clip_request, read_reference
from reeltext.questions.dynamics.values import ShownValue
from reeltext.study.settings import Settings
from tests.support.designing import survey_of
from tests.support.screens import screen_of

READ = ["38", "40", "43", "45"]
CLIP = Clip((10, 10, 40, 20), [ShownValue(v, 4 * n, 4 * n + 4) for n, v in enumerate(READ)])


@pytest.fixture
def survey(tmp_path):
    return survey_of(screen_of(seconds=16), tmp_path, size=(160, 90))


def reference(survey, values, matters=True):
    reply = {"matters": matters, "question": "How does the Lakers' score change?", "values": values}
    return read_reference(json.dumps(reply), survey, CLIP, "designer")


def test_the_designer_sees_a_crop_of_each_value_and_is_told_none(survey):
    request = clip_request(survey, CLIP, Settings())
    _whole, crops = request.view.layout.pages
    assert [tile.time for tile in crops] == [2, 6, 10, 14]
    assert not any(value in request.prompt for value in READ)
    assert len(list(request.view.pixels.frames_at(request.view.times))) == 2


@pytest.mark.parametrize(
    ("values", "kept", "times", "is_doubted"),
    [
        (READ, READ, [0, 4, 8, 12], False),
        (["38", "40", "40", "45"], ["38", "40", "45"], [0, 4, 12], True),
        (["38", "", "43", "45"], ["43", "45"], [8, 12], False),
    ],
)
def test_the_reference_has_the_designers_readings(survey, values, kept, times, is_doubted):
    found = reference(survey, values)
    assert found.question == "How does the Lakers' score change?"
    assert ([*found.values], [*found.times], bool(found.doubt)) == (kept, times, is_doubted)


@pytest.mark.parametrize(
    ("values", "matters"), [(READ, False), (READ[:3], True), (["7"] * 4, True)]
)
def test_no_reference_without_a_confirmed_change_that_matters(survey, values, matters):
    assert reference(survey, values, matters) is None
