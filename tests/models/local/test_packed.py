from dataclasses import replace

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from reeltext.models.local import memory
from reeltext.models.local.masks import SHARED, Mask
from reeltext.models.local.packs import Ending, plan_packs
from reeltext.models.local.prefilled import CHUNK
from reeltext.models.local.row import Row
from tests.support.asking_locally import QUESTIONS, group, merged, outcomes
from tests.support.still_frames import blotches

VIDEO = blotches(3)


@pytest.fixture
def passes(monkeypatch):
    """The owners of the tokens in each forward pass."""
    seen, extend = [], Row.extend

    def spy(row, inputs, positions, owners):
        seen.append(owners.tolist())
        return extend(row, inputs, positions, owners)

    monkeypatch.setattr(Row, "extend", spy)
    return seen


def test_a_token_sees_the_prefix_and_its_own_past():
    owners = torch.tensor([SHARED, 0, 1, 0, 1])
    assert Mask(owners, torch.arange(5)).visible(slice(2, 5)).int().tolist() == [
        [1, 0, 1, 0, 0],
        [1, 1, 0, 1, 0],
        [1, 0, 1, 0, 1],
    ]


@given(st.lists(st.integers(1, 60), max_size=30), st.integers(0, 30))
def test_a_resumed_run_forms_the_same_packs(lengths, done):
    endings = [Ending(str(i), [0] * length, 4) for i, length in enumerate(lengths)]
    packs = list(plan_packs(endings, 50))
    assert [ending for pack in packs for ending in pack] == endings
    assert all(len(pack) == 1 or sum(ending.room for ending in pack) <= 50 for pack in packs)
    remaining = [ending for pack in packs[done:] for ending in pack]
    assert list(plan_packs(remaining, 50)) == packs[done:]


def test_each_pack_is_yielded_before_the_next_is_started(open_tiny, passes):
    engine = open_tiny().checkpoint.packed_engine()
    batches = engine.answer([group(VIDEO, max_tokens=1)], pack_tokens=70)
    first = next(batches)
    assert len(passes) == 2  # The prefix, and one pack.
    assert 1 < len(first) < len(QUESTIONS)
    assert [*first, *merged(batches)] == list(QUESTIONS)


def test_finished_answers_leave_the_pack(open_tiny, passes):
    asked = group(VIDEO)
    prompts = tuple(replace(p, max_tokens=2 + 3 * i) for i, p in enumerate(asked.prompts))
    answers = merged(open_tiny().answer([replace(asked, prompts=prompts)])).values()
    lengths = [answer.usage.output_tokens for answer in answers]
    assert len(set(lengths)) > 1
    assert passes[2:] == [
        [owner for owner, length in enumerate(lengths) if length > step]
        for step in range(1, max(lengths))
    ]


def test_a_reply_is_truncated_only_if_it_had_not_ended(open_tiny):
    model = open_tiny()
    answers = merged(model.answer([group(VIDEO, max_tokens=200)]))
    question, whole = next((q, a) for q, a in answers.items() if a.status == "ok" and a.reply)
    exact, short = (
        merged(model.answer([group(VIDEO, None, [question], whole.usage.output_tokens - less)]))
        for less in (0, 1)
    )
    assert (exact[question].status, exact[question].reply) == ("ok", whole.reply)
    assert (short[question].status, short[question].reply) == ("truncated", whole.reply)


def test_consecutive_groups_share_a_prefill_only_if_they_share_a_prefix(open_tiny, passes):
    groups = [group(VIDEO, None, ["a"]), group(VIDEO, None, ["b"])]
    groups += [group(VIDEO, [0, 2, 1], ["c"]), group(blotches(3, seed=1), [0, 2, 1], ["d"])]
    together = outcomes(open_tiny().answer(groups))
    assert sum(owners[0] == SHARED for owners in passes) == 3
    assert together == outcomes(batch for one in groups for batch in open_tiny().answer([one]))


def test_a_long_prefix_is_prefilled_in_chunks(open_tiny, passes):
    answers = merged(open_tiny().answer([group(VIDEO, [0, 1, 2] * 200, ["?"], 1)]))
    assert sum(map(len, passes)) == answers["?"].usage.input_tokens > 600 * 7
    assert max(map(len, passes)) == CHUNK


def test_a_pack_shrinks_to_fit_and_only_what_cannot_fit_fails(open_tiny, monkeypatch):
    expected = outcomes(open_tiny().answer([group(VIDEO)]))
    extend = Row.extend

    def cramped(row, inputs, positions, owners):
        states = extend(row, inputs, positions, owners)
        if len(row) > 120:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return states

    monkeypatch.setattr(Row, "extend", cramped)
    long = "x" * 200
    answers = merged(open_tiny().answer([group(VIDEO, None, [long, *QUESTIONS])]))
    failed = answers.pop(long)
    assert (failed.status, failed.reply) == ("error", "")
    assert "out of memory" in failed.detail
    assert outcomes([answers]) == expected


def test_a_prefix_too_big_for_memory_fails_before_anything_is_decoded(open_tiny, monkeypatch):
    monkeypatch.setattr(memory, "_meminfo", lambda _field: 1000)
    video = blotches(3)
    answers = merged(open_tiny().answer([group(video)]))
    assert [answer.status for answer in answers.values()] == ["error"] * len(QUESTIONS)
    assert video.decoded == []


def test_other_failures_are_not_taken_for_lack_of_memory(open_tiny, monkeypatch):
    monkeypatch.setattr(Row, "extend", lambda *_: torch.ones(2) + torch.ones(3))
    with pytest.raises(RuntimeError, match="size of tensor"):
        list(open_tiny().answer([group(VIDEO)]))
