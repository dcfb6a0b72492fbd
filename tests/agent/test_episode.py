import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from reeltext.agent.episode import Episode, run_episodes
from reeltext.agent.tools import VideoTools
from reeltext.agent.turns import Look
from reeltext.asking.request import Outcome, Request, View
from reeltext.models.protocol import Answer, Usage
from reeltext.models.spec import AgentSettings
from reeltext.retrieval.evidence import EvidenceIndex
from reeltext.text.span import Span

LINES = {10: "Harbour tours", 40: 'Gate {turns} "7"', 70: "Gate 9"}


class Blank:
    key, size = "blank", (320, 180)

    def frames_at(self, times, max_side=None):
        return (Image.new("RGB", self.size) for _ in times)


def episode_in(folder, lines=LINES, window=(0, 90), **bounds):
    box = 20, 20, 200, 40
    spans = [
        Span(text=text, start=start, end=start + 5, time=start + 1, box=box, confidence=0.99)
        for start, text in lines.items()
    ]
    tools = VideoTools(EvidenceIndex(Blank(), spans, folder), window)
    task = Request(view=View(video=Blank(), times=window), prompt="Which gate?", max_tokens=8)
    return Episode(task, task.prompt, AgentSettings(**bounds), lambda: tools, folder)


def play(episode, *replies):
    """Returns the requests. The last reply is repeated for as long as the episode goes on."""
    asked = []

    def ask(requests, _label):
        reply = replies[min(len(asked), len(replies) - 1)]
        asked.extend(requests)
        if not isinstance(reply, Answer):
            text = reply if isinstance(reply, str) else json.dumps(reply)
            reply = Answer("ok", text, usage=Usage(100, 10, 0.25))
        return [Outcome(reply, requests[0].view.times)]

    run_episodes([episode], ask, "")
    return asked


def facts_of(request):
    return json.loads(request.prompt.splitlines()[-1])


SEARCH = {"action": "look", "notes": "Not here.", "searches": [{"in": "text", "query": "gate"}]}
ENLARGE = {"action": "look", "looks": [{"time": 71, "region": [0, 0, 50, 50]}]}
ANSWER = {"action": "answer", "answer": 9, "evidence_time": 71}


def test_it_searches_enlarges_and_answers_with_its_evidence(tmp_path):
    first, second, third = play(episode := episode_in(tmp_path), SEARCH, ENLARGE, ANSWER)
    assert "Harbour tours" in facts_of(first)["outline"]["text"].values()
    found = facts_of(second)["steps"][-1]["searches"][0]["found"]
    assert [(hit["text"], hit["from"]) for hit in found] == [(LINES[40], 40), ("Gate 9", 70)]
    assert not second.view.times
    ((tile,),) = third.view.layout.pages
    assert (tile.time, tile.box) == (71, (0, 0, 160, 90))
    result = episode.result()
    assert (result.answer.reply, result.answer.usage) == ("9", Usage(300, 30, 0.75))
    assert (episode.cited_time, len(result.times)) == (71, len(first.view.times) + 1)
    assert json.loads(episode.steps_json)[1]["notes"] == "Not here."


@pytest.mark.parametrize("reply", [{"action": "none", "answer": "7"}, SEARCH, "I think 7."])
def test_only_an_answer_is_an_answer(tmp_path, reply):
    asked = play(episode := episode_in(tmp_path, turns=3), reply)
    assert (episode.result().answer.reply, episode.cited_time) == ("", None)
    assert len(asked) == 1 or (len(asked) == 3 and "last turn" in asked[-1].prompt)


@pytest.mark.parametrize("status", ["pending", "error", "refused"])
def test_a_turn_with_no_reply_is_the_status_of_the_episode(tmp_path, status):
    assert len(play(episode := episode_in(tmp_path), SEARCH, Answer(status))) == 2
    assert episode.result().answer.status == status


def test_an_episode_is_repeated_key_for_key_after_the_video_is_read_otherwise(tmp_path):
    before = play(episode_in(tmp_path), SEARCH, ENLARGE, ANSWER)
    again = replace(episode_in(tmp_path), open_tools=lambda: pytest.fail("It searched again."))
    assert [r.key for r in play(again, SEARCH, ENLARGE, ANSWER)] == [r.key for r in before]


NUMBERS = st.floats(-1e6, 1e6)
LOOKS = st.fixed_dictionaries({"time": NUMBERS, "region": st.lists(NUMBERS, max_size=5)})


@given(st.lists(st.lists(LOOKS, max_size=9), min_size=1, max_size=4), st.integers(1, 9))
def test_no_reply_gets_it_past_its_bounds_or_its_window(tmp_path_factory, turns, frames):
    bounds = {"turns": 4, "frames": frames, "frames_per_turn": 4}
    episode = episode_in(tmp_path_factory.mktemp("turns"), window=(30, 60), **bounds)
    dearest = list(episode.costliest_requests())
    asked = play(episode, *(SEARCH | {"looks": looks} for looks in turns))
    assert len(asked) == len(dearest) == 4
    assert max(len(request.view.times) for request in asked) <= 4
    assert len(episode.result().times) <= sum(len(r.view.times) for r in dearest) <= frames
    assert all(30 <= time < 60 for time in episode.result().times)
    assert not any("Gate 9" in request.prompt for request in asked)
    assert all(len(a.prompt) <= len(b.prompt) for a, b in zip(asked, dearest, strict=True))


@given(st.lists(NUMBERS, max_size=5))
def test_a_region_is_always_a_part_of_the_frame(region):
    left, top, right, bottom = Look(time=0, region=region).box((320, 180))
    assert 0 <= left < right <= 320
    assert 0 <= top < bottom <= 180
