import pytest

from benchmarks.ablations import Design, ShuffledTimes, run_experiment
from reeltext.training.finetune import Finetune
from reeltext.training.loss.supervised import SupervisedLoss
from reeltext.training.plan import TrainingPlan
from tests.training.test_validation import with_validation


def test_the_control_differs_only_in_the_times_that_it_is_taught(trained):
    finetune, changed = Finetune.open(trained, "tuned"), 0
    pairs = zip(TrainingPlan(finetune).examples, ShuffledTimes(finetune).examples, strict=True)
    for (true, view), (shuffled, same_view) in pairs:
        assert (shuffled.prompts, same_view) == (true.prompts, view)
        for reply, other in zip(true.replies, shuffled.replies, strict=True):
            changed += reply != other
            assert reply == other or float(other) in true.times
    assert changed


@pytest.mark.slow
def test_the_experiment_gives_every_arm_and_repeats_no_work(trained, monkeypatch):
    study, design = with_validation(trained, 1).study, Design(2, 1, (1e-4, 1e-3), 5)
    rows = run_experiment(study, design)
    assert [(row["table"], row["arm"]) for row in rows] == [
        *(("Table 6", arm) for arm in ("base", "full", "no_it_rope", "no_time_prompt")),
        ("Table 6", "shuffled_times"),
        *(("Needle", arm) for arm in ("base", "full", "no_it_rope")),
        *(("Table 7", arm) for arm in ("plain_rope", "pi", "yarn", "full")),
    ]
    assert rows[0]["chance"] < 0.15
    monkeypatch.setattr(SupervisedLoss, "_loss", None)
    assert run_experiment(study, design) == rows
