from collections import Counter
from dataclasses import replace

import pytest
import torch

from reeltext.models.local.sampler import Sampler
from reeltext.models.protocol import Prompt
from tests.support.asking_locally import group, outcomes
from tests.support.still_frames import blotches


def test_tokens_are_drawn_by_their_probability_at_the_temperature():
    logits, sampler = torch.tensor([0.0, 0.75, 0.25, 0.0]).log(), Sampler("key", 0.5)
    counts = Counter(sampler.draw(logits) for _ in range(2000))
    assert set(counts) == {1, 2}
    assert counts[1] / 2000 == pytest.approx(0.9, abs=0.02)


def test_a_sampled_reply_depends_on_its_key_and_not_on_the_engine(open_tiny):
    model = open_tiny()
    model.temperature = 1.0
    prompts = tuple(Prompt(key, "What is on the sign?", 6, temperature=1.0) for key in "abc")
    asked = replace(group(blotches(2)), prompts=prompts)
    packed = outcomes(model.answer([asked]))
    assert len({reply for _, reply, _ in packed.values()}) == 3
    assert outcomes(model.checkpoint.answer_plainly(asked)) == packed
    assert outcomes(model.answer([replace(asked, prompts=prompts[2:])])) == {"c": packed["c"]}
