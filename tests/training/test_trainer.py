from itertools import islice

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from reeltext.errors import ReeltextError
from reeltext.training.schedule import plan_steps
from reeltext.training.trainer import Trainer, Validation

STAGES = [2, 1, 1, 2, 1]
STEPS = plan_steps(STAGES, epochs=2, batch=2, rate=0.1, warmup=0.01, seed=0)


def fit(checkpoint, steps=None, scale=1.0):
    weight = torch.nn.Parameter(torch.zeros(3))

    def backward(example, share):
        loss = scale * share * (weight * torch.arange(3) - example).square().sum()
        loss.backward()
        return loss.item()

    trainer = Trainer({"w": weight}, STEPS, 0.1, checkpoint)
    taken = len(list(islice(trainer.run(backward, [1] * 5, save_seconds=0), steps)))
    return weight.tolist(), trainer.losses, taken


def test_each_stage_takes_its_own_examples_once_an_epoch():
    assert [step.stage for step in STEPS] == [1, 1, 1, 1, 2, 2]
    assert sorted(example for step in STEPS[:2] for example in step.examples) == [1, 2, 4]
    assert sorted(STEPS[4].examples) == sorted(STEPS[5].examples) == [0, 3]


def test_the_rate_warms_up_and_follows_a_cosine():
    steps = plan_steps([1] * 10, epochs=1, batch=1, rate=3, warmup=0.2, seed=0)
    assert [steps[i].rate for i in (0, 1, 2, 6)] == pytest.approx([1, 2, 3, 1.5])


@pytest.mark.parametrize("stop", range(1, len(STEPS) + 1))
def test_a_run_stopped_at_any_step_resumes_exactly(tmp_path, stop):
    weights, losses, _ = fit(tmp_path / "whole")
    fit(tmp_path / "broken", stop)
    assert fit(tmp_path / "broken") == (weights, losses, len(STEPS) - stop)


def test_a_damaged_checkpoint_starts_the_run_again(tmp_path):
    (tmp_path / "torn").write_bytes(b"torn")
    assert fit(tmp_path / "torn") == fit(tmp_path / "whole")


def test_an_overflow_stops_the_run_and_is_not_saved(tmp_path):
    with pytest.raises(ReeltextError, match="overflowed at step 1"):
        fit(tmp_path / "checkpoint", scale=float("inf"))
    assert not (tmp_path / "checkpoint").exists()


@given(st.lists(st.sampled_from([1, 2]), min_size=1, max_size=20), st.integers(1, 70))
def test_a_limit_is_met_exactly_and_reaches_the_last_stage(stages, limit):
    steps = plan_steps(stages, epochs=3, batch=1, rate=1, warmup=0, seed=0, limit=limit)
    assert len(steps) == min(limit, 3 * len(stages))
    assert steps[-1].stage == max(stages)


def test_a_limited_run_still_ends_its_cosine():
    steps = plan_steps([1] * 99, epochs=1, batch=1, rate=2, warmup=0, seed=0, limit=2)
    assert [step.rate for step in steps] == pytest.approx([2, 1])


def validated(checkpoint, stop_in=None):
    """The weight rises by about a tenth a step, and is best near 0.2."""
    weight, seen = torch.nn.Parameter(torch.zeros(1)), []

    def backward(_example, share):
        (-share * weight.sum()).backward()
        return 0.0

    def loss():
        seen.append(weight.item())
        if len(seen) == stop_in:
            raise KeyboardInterrupt
        return abs(weight.item() - 0.2)

    steps = plan_steps([1] * 7, epochs=1, batch=1, rate=0.1, warmup=0, seed=0)
    trainer = Trainer({"w": weight}, steps, 0, checkpoint, Validation(loss, every=2))
    list(trainer.run(backward, [1] * 7, save_seconds=0))
    trainer.return_to_best()
    return weight.item(), trainer.best_step, trainer.val_losses


def test_the_weights_of_the_lowest_validation_loss_are_kept(tmp_path):
    weight, best, losses = validated(tmp_path / "checkpoint")
    assert (best, list(losses)) == (2, [2, 4, 6, 7])
    assert abs(weight - 0.2) == losses[2] < losses[7]


@pytest.mark.parametrize("stop_in", [1, 3, 4])
def test_a_run_stopped_while_validating_keeps_the_same_best(tmp_path, stop_in):
    with pytest.raises(KeyboardInterrupt):
        validated(tmp_path / "broken", stop_in)
    assert validated(tmp_path / "broken") == validated(tmp_path / "whole")
