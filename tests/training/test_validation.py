from dataclasses import replace

import pytest

from reeltext.study.experiments import VALIDATION_SCORES
from reeltext.study.tables import VIDEOS
from reeltext.training.finetune import Finetune
from reeltext.training.line_questions import line_trials
from reeltext.training.validation import validate, verdicts
from tests.support.screens import Replying
from tests.support.studies import configure, reeltext


def with_validation(study, count):
    """The fine-tune `tuned`, with this many of its test videos moved to `val`."""
    videos = study.read(VIDEOS, domain="talks")
    moved = [video for video in videos if video.split == "test"][:count]
    study.write(
        VIDEOS, [replace(v, split="val") if v in moved else v for v in videos], domain="talks"
    )
    configure(study, grounding={"frames": 24})
    return Finetune.open(type(study)(study.root), "tuned")


def asking(finetune, knows):
    """Only the model that `knows` gives the right times."""
    times = {t.request.key: str(t.item.start) for t in line_trials(finetune.study, "val", 99)}

    def ask(model, requests, label):
        known = times if model == knows else {}
        return Replying(lambda request: known.get(request.key, "?"))(model, requests, label)

    return ask


@pytest.mark.slow
@pytest.mark.parametrize(
    ("videos", "knows", "words"),
    [
        (3, "tuned", "tuned is better than tiny: 1.00 against 0.00"),
        (3, "tiny", "tuned is worse than tiny: 0.00 against 1.00"),
        (3, None, "tuned cannot be told from tiny"),
        (1, "tuned", "It takes 3 validation videos"),
        (0, "tuned", "--split val"),
    ],
)
def test_a_fine_tune_says_whether_it_helped(trained, videos, knows, words):
    finetune = with_validation(trained, videos)
    validate(finetune, asking(finetune, knows))
    assert words in next(verdicts(finetune))


@pytest.mark.slow
def test_train_scores_both_models_on_the_validation_videos(trained):
    manifest = trained.manifest_file
    manifest.write_text(manifest.read_text().replace(",test", ",val"))
    configure(trained, grounding={"frames": 24}, training={"max_steps": 1, "validations": 0})
    record = reeltext(trained, "train", "brief", "--json")
    assert [row["task"] for row in record["validation"]] == ["grounding", "needle"]
    assert {row.n_videos for row in trained.read(VALIDATION_SCORES, finetune="brief")} == {3}
