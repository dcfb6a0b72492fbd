from bisect import bisect_right

import pytest

from benchmarks.ablations import Design, ShuffledTimes, run_experiment
from benchmarks.joined_inputs import joined_stretches
from reeltext.training.finetune import Finetune
from reeltext.training.instructions.first_stage import texts_in
from reeltext.training.line_questions import line_trials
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


def test_a_joined_question_has_the_time_of_the_first_frame_that_shows_its_line(trained):
    study = with_validation(trained, 0).study
    texts = {text.video.video_id: text for text in texts_in(study, "test")}
    by_file = {text.file.key: text for text in texts.values()}
    trials = list(joined_stretches(line_trials(study, "test", 99), 120, 1, texts))
    assert len({trial.item.video_id for trial in trials}) == 3
    for trial in trials:
        view, showing = trial.request.view, []
        for time in view.times:
            place = bisect_right(view.video.cuts, time) - 1
            file, start, _ = view.video.clips[place]
            lines = by_file[file.key].at(start + time - view.video.cuts[place])
            showing += [time for line in lines if trial.item.answers[0] in line.text]
        assert (len(view.times), trial.item.time) == (120, showing[0])


@pytest.mark.slow
def test_the_experiment_gives_every_arm_and_repeats_no_work(trained, monkeypatch):
    study, design = with_validation(trained, 1).study, Design(2, 1, (1e-4, 1e-3), 5)
    rows = run_experiment(study, design)
    assert [(row["table"], row["arm"]) for row in rows] == [
        *(("Table 6", arm) for arm in ("base", "full", "no_it_rope", "no_time_prompt")),
        ("Table 6", "shuffled_times"),
        *(("Needle", arm) for arm in ("base", "full", "no_it_rope")),
        *(("Table 7", arm) for arm in ("plain_rope", "pi", "yarn", "full") * 2),
    ]
    assert rows[0]["chance"] < 0.15
    monkeypatch.setattr(SupervisedLoss, "_loss", None)
    assert run_experiment(study, design) == rows
