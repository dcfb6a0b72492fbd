"""Hosted models under the runner, and against a real server."""

from collections import Counter

import pytest

from reeltext.asking.request import Request, View
from reeltext.asking.runner import Runner
from reeltext.models.hosted.model import HostedModel
from reeltext.models.protocol import Frame, Group, Prefix, Prompt
from reeltext.models.spec import HostedSpec
from reeltext.study.folder import StudyFolder
from tests.support.api_server import Fault, Say
from tests.support.groups import GreyVideo, answers_of
from tests.support.real_server import transformers_serve
from tests.support.still_frames import StillFrames, sign


@pytest.mark.slow
def test_two_thousand_requests_to_a_flaky_server_are_each_answered_once(serve, tmp_path):
    tries, answered = Counter(), Counter()

    def flaky(asked):
        number = int(asked.text)
        tries[number] += 1
        if number % 10 == 1 and tries[number] == 1:
            return Fault("throttled", "ERROR TEXT", retry_after=0)
        # A few outlast their retries, and are left for the second run.
        if number % 10 == 2 and tries[number] <= (4 if number % 500 == 2 else 1):
            return Fault("failing", "ERROR TEXT")
        answered[number] += 1
        return Say(end="blocked") if number % 10 == 3 else f"answer {number}"

    study, server = StudyFolder.create(tmp_path), serve(flaky)
    server.register(study, "flaky", retries=3, concurrency=8, prices={"input": 1, "output": 0})
    views = [View(video=GreyVideo(), times=(float(time),)) for time in range(40)]
    requests = [Request(view=views[n % 40], prompt=str(n), max_tokens=8) for n in range(2000)]

    first = [outcome.answer for outcome in Runner(study).ask("flaky", requests, "first")]
    assert Counter(a.status for a in first) == {"ok": 1796, "refused": 200, "error": 4}
    assert not any("ERROR" in answer.reply for answer in first)

    second = [outcome.answer for outcome in Runner(study).ask("flaky", requests, "second")]
    assert [a.reply for a in second] == ["" if n % 10 == 3 else f"answer {n}" for n in range(2000)]
    assert Counter(a.status for a in second) == {"ok": 1800, "refused": 200}
    assert answered == dict.fromkeys(range(2000), 1)
    assert sum(a.usage.usd for a in second) == pytest.approx(2000 * 100 / 1e6)


@pytest.mark.slow
def test_a_real_server_reads_a_sign(tmp_path):
    prefix = Prefix(StillFrames([sign("GATE 47")]), (Frame(0),), max_side=512)
    group = Group(prefix, (Prompt("k", "What does the sign say?", 12),))
    with transformers_serve(tmp_path) as settings:
        answer = answers_of(HostedModel(HostedSpec(**settings)), group)["k"]
    assert "47" in answer.reply
    assert answer.usage.input_tokens > 64
    assert 0 < answer.usage.output_tokens <= 12
