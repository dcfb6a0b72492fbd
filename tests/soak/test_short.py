"""One of each fault. `python -m tests.soak.kills` runs many."""

import pytest

from tests.soak import subject
from tests.soak.kills import Soak
from tests.support.api_server import ApiServer


@pytest.fixture(scope="module")
def soak(tmp_path_factory):
    with ApiServer(subject.reply) as server:
        yield Soak(tmp_path_factory.mktemp("soak"), server, ocr=False)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("stage", "fault"),
    [
        *((stage, "kill") for stage in subject.STAGES),
        ("evaluate", "ctrl-c"),
        ("evaluate", "damage"),
        ("evaluate", "rival"),
        ("build", "size-limit"),
    ],
)
def test_a_disturbed_command_resumes_to_the_same_tables(soak, stage, fault):
    assert soak.disturb(stage, fault, seed=0)["requests_again"] <= subject.CONCURRENCY
