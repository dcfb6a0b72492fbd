import shutil
import signal
import subprocess
import sys
from dataclasses import replace

import pytest
import torch
from safetensors.torch import load_file

from reeltext.asking.request import Request
from reeltext.asking.runner import Runner
from reeltext.errors import ReeltextError
from reeltext.method.files import WEIGHTS
from reeltext.study.experiments import ABLATIONS, CHANNEL_SCORES, SCALING_LOSS, TRAINING_LOSS
from reeltext.study.folder import StudyFolder
from reeltext.study.tables import VIDEOS
from reeltext.training import factors
from reeltext.training.ablation import ablate, with_it_rope
from reeltext.training.adapter import train_adapter
from reeltext.training.factors import search_factors
from reeltext.training.finetune import Finetune
from reeltext.training.instructions.example import INSTRUCTION_SET
from reeltext.training.loss.supervised import SupervisedLoss
from tests.support.studies import reeltext


def weights_of(study, name):
    return load_file(study.finetunes / name / "adapter" / WEIGHTS)


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


@pytest.fixture
def passes(monkeypatch):
    """The samples that went through the decoder."""
    seen, loss = [], SupervisedLoss._loss
    monkeypatch.setattr(SupervisedLoss, "_loss", lambda *args: seen.append(args[1]) or loss(*args))
    return seen


def test_a_fine_tune_has_two_stages_and_is_a_registered_model(trained):
    assert {row.stage for row in trained.read(TRAINING_LOSS, finetune="tuned")} == {1, 2}
    edit(trained.settings_file, "[grounding]", '[grounding]\ntime_prompt = "none"')
    tuned = StudyFolder(trained.root).registry.find("tuned")
    assert (tuned.tuning.scheme.it_rope, tuned.spec.time_prompt) == ("even", "list")
    assert tuned.fingerprint() != trained.registry.find("tiny").fingerprint()
    assert (trained.report / "loss-tuned.svg").exists()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["qwen3_5", "gemma4", "minicpmv4_6"])
def test_a_newer_family_is_tuned_by_the_command_and_then_answers(trained, tiny, name):
    file = f'provider = "transformers"\nmodel = "{tiny(name)}"\nprecision = "float32"'
    (trained.models / "newer.toml").write_text(file)
    settings = ("--model", "newer", "--it-rope", "off", "--nupi", 0, "--max-steps", 2)
    reeltext(trained.root, "train", "newer-tuned", *settings)
    assert any(w.any() for n, w in weights_of(trained, "newer-tuned").items() if "lora_B" in n)
    request = Request(prompt="Which gate?", max_tokens=2)
    (outcome,) = Runner(trained).ask("newer-tuned", [request], "")
    assert outcome.answer.engine.startswith("packed")


@pytest.mark.slow
def test_deleting_the_cache_repeats_no_training_and_no_search(trained, passes):
    shutil.rmtree(trained.cache)
    finetune = Finetune.open(trained, "tuned")
    before = finetune.card()
    train_adapter(finetune)
    search_factors(finetune)
    assert not passes
    assert finetune.card() == before


def test_retraining_at_the_same_path_makes_another_model(trained):
    before = trained.registry.find("tuned-no-nupi").fingerprint()
    train_adapter(Finetune.declare(trained, "tuned", {"epochs": 1}))
    assert trained.registry.find("tuned-no-nupi").fingerprint() != before
    assert trained.registry.find("tuned").tuning.scheme.stretch is None


KILLED = """
import os, signal, sys, torch
from pathlib import Path
from reeltext.training.adapter import train_adapter
from reeltext.training.finetune import Finetune
from reeltext.training.loss.supervised import SupervisedLoss
from reeltext.study.folder import StudyFolder

root, survived, threads = sys.argv[1:]
torch.set_num_threads(int(threads))
backward, lives = SupervisedLoss.backward, iter(range(int(survived)))
SupervisedLoss.backward = lambda *args: (
    os.kill(os.getpid(), signal.SIGKILL) if next(lives, None) is None else backward(*args)
)
train_adapter(Finetune.open(StudyFolder(Path(root)), "killed"))
"""


@pytest.mark.slow
def test_a_run_killed_mid_epoch_resumes_to_the_same_weights(trained, passes):
    finetune = Finetune.declare(trained, "killed", {"it_rope": "even"})
    examples = trained.read(INSTRUCTION_SET)
    saved = 2 * sum(example.stage == 1 for example in examples) + 2  # One step into stage 2.
    arguments = map(str, (trained.root, saved + 1, torch.get_num_threads()))
    assert subprocess.run([sys.executable, "-c", KILLED, *arguments]).returncode == -signal.SIGKILL
    shutil.rmtree(trained.cache)
    train_adapter(finetune)
    assert len(passes) == 2 * len(examples) - saved
    resumed, calm = weights_of(trained, "killed"), weights_of(trained, "tuned")
    torch.testing.assert_close(resumed, calm, rtol=0, atol=0)


@pytest.mark.slow
def test_two_processes_reach_the_weights_of_one(trained, passes):
    losses = train_adapter(Finetune.declare(trained, "pair", {"it_rope": "even"}), processes=2)
    assert not passes
    alone = trained.frame(TRAINING_LOSS, finetune="tuned")
    assert losses["loss"].to_list() == pytest.approx(alone["loss"].to_list(), rel=1e-5)
    torch.testing.assert_close(weights_of(trained, "pair"), weights_of(trained, "tuned"))


def test_an_example_that_does_not_fit_is_refused_before_any_step(trained, passes):
    *examples, last = trained.read(INSTRUCTION_SET)
    trained.write(INSTRUCTION_SET, [*examples, replace(last, times=tuple(range(120)))])
    with pytest.raises(ReeltextError, match=r"tiny takes 760\. Lower its 120 frames"):
        train_adapter(Finetune.declare(trained, "long", {}))
    assert not passes


def test_a_test_video_in_the_mix_is_refused(trained):
    tested = next(video for video in trained.usable_videos().values() if video.split == "test")
    first, *rest = trained.read(INSTRUCTION_SET)
    trained.write(INSTRUCTION_SET, [replace(first, source_hashes=(tested.source_hash,)), *rest])
    with pytest.raises(ReeltextError, match="same content as the test video"):
        train_adapter(Finetune.declare(trained, "leaky", {}))


@pytest.mark.parametrize(
    ("name", "changes", "cause"),
    [
        ("My Tune", {}, "cannot name a fine-tune"),
        ("tiny", {}, "Another model is named tiny"),
        ("smolvlm2-256m", {}, "Another model is named"),
        ("new", {"model": "rapidocr"}, "not a local model"),
        ("new", {"model": "tuned"}, "a fine-tune itself"),
        ("new", {"epoch": 1}, "epoch: unknown key"),
    ],
)
def test_a_mistake_is_named_and_leaves_no_file(trained_once, name, changes, cause):
    with pytest.raises(ReeltextError, match=cause):
        Finetune.declare(StudyFolder(trained_once), name, changes)
    assert not (trained_once / "finetunes" / f"{name}.toml").exists()


@pytest.mark.parametrize(("preset", "rate"), [("quick", 5e-4), ("full", 1e-4), ("paper", 1e-6)])
def test_the_preset_fixes_the_learning_rate(tmp_path, preset, rate):
    (tmp_path / "study.toml").write_text(f'preset = "{preset}"\n[training.nupi]\nvideos = 3')
    settings = Finetune.declare(StudyFolder(tmp_path), "a", {"nupi": {"evaluations": 7}}).settings
    assert (settings.learning_rate, settings.nupi.videos, settings.nupi.evaluations) == (rate, 3, 7)
    assert settings.nupi.frames == (160 if preset == "quick" else 600)


@pytest.mark.slow
def test_the_search_resumes_from_its_log_and_reports_on_unseen_videos(trained, passes):
    finetune = Finetune.open(trained, "tuned")
    before, (log,) = (
        trained.read(SCALING_LOSS, finetune="tuned"),
        (finetune.folder / "search").iterdir(),
    )
    lines = log.read_text().split("\n")[1:]
    log.write_text("\n".join(lines[:3]))
    search_factors(finetune)
    assert trained.read(SCALING_LOSS, finetune="tuned") == before
    assert [row.scaling for row in before] == ["none", "pi", "ntk", "yarn", "searched"]
    assert len(passes) == len(lines) - 3
    searched, held_out = ({m.prefix.video.key for m in part} for part in (passes[:2], passes[2:]))
    training = {video.key for video in trained.usable_videos().values() if video.split == "train"}
    assert searched.isdisjoint(held_out)
    assert searched | held_out == training


@pytest.mark.parametrize("winner", ["none", "pi"])
def test_the_scaling_that_wins_on_held_out_videos_is_the_one_used(trained, monkeypatch, winner):
    finetune = Finetune.open(trained, "tuned")
    wanted = finetune.card().scalings.get(winner)

    def loss(search, samples, stretch):
        is_winner = stretch == wanted
        return float(is_winner if samples is search.searched else not is_winner)

    monkeypatch.setattr(factors.Search, "_loss", loss)
    search_factors(finetune)
    assert trained.registry.find("tuned").tuning.scheme.stretch == wanted
    assert trained.registry.find("tuned-searched").tuning.scheme.stretch not in {None, wanted}


def test_videos_too_short_to_search_on_leave_no_factors(trained, capsys):
    finetune = Finetune.declare(trained, "tuned", {"nupi": {"frames": 500}})
    assert search_factors(finetune).is_empty()
    assert finetune.card().scheme.stretch is None
    assert "gets no RoPE factors" in capsys.readouterr().err


def test_each_arm_lacks_one_part_and_gets_the_same_frames(trained_once):
    study = StudyFolder(trained_once)
    rows = [row for row in study.read(ABLATIONS) if row.metric in {"hit_30", "anls"}]
    found = []
    for row in rows:
        entry = study.registry.find(row.model)
        scheme = entry.tuning.scheme
        found.append((row.arm, row.frames, scheme.it_rope, entry.spec.time_prompt))
        assert (row.difference_low is None) == (row.arm == "full")
        if row.task == "needle":
            assert (scheme.stretch is None) == (row.arm == "no_nupi")
    assert found == [
        ("full", 3, "even", "list"),
        ("no_it_rope", 3, "off", "list"),
        ("no_time_prompt", 3, "even", "none"),
        ("full", 110, "even", "list"),
        ("no_nupi", 110, "even", "list"),
    ]
    assert len(study.read(CHANNEL_SCORES, finetune="tuned")) == 2 * 2 * 2
    assert "temporal channels" in (study.report / "attention-tuned.svg").read_text()


def test_a_val_video_chooses_the_step_and_repeats_no_finished_run(trained, passes):
    videos = trained.read(VIDEOS, domain="talks")
    held_out = next(video for video in videos if video.split == "test")
    moved = [replace(video, split="val") if video is held_out else video for video in videos]
    trained.write(VIDEOS, moved, domain="talks")
    train_adapter(Finetune.open(trained, "tuned"))
    assert not passes
    finetune = Finetune.declare(trained, "short", {"max_steps": 3, "validations": 2})
    losses = train_adapter(finetune)
    assert losses["val_loss"].is_not_null().to_list() == [False, True, True]
    assert held_out.key in {sample.prefix.video.key for sample in passes}
    assert held_out.source_hash not in finetune.card().training.videos


def test_a_fine_tune_without_it_rope_is_kept_and_ablated_against_a_twin_with_it(trained):
    finetune = Finetune.declare(trained, "plain", {"max_steps": 1, "nupi": {"evaluations": 0}})
    train_adapter(finetune)
    assert with_it_rope(finetune).card().scheme.it_rope == finetune.settings.it_rope == "off"
    rows = ablate(with_it_rope(finetune), Runner(trained).ask)
    assert dict(rows["arm", "model"].rows()) == {
        "full": "plain-it-rope",
        "no_it_rope": "plain",
        "no_time_prompt": "plain-it-rope-no-time-prompt",
    }
    assert Finetune.open(trained, "plain-it-rope").card().scheme.it_rope == "even"


@pytest.mark.slow
def test_an_ablation_averages_its_seeds(trained):
    changes = {"ablation_seeds": 2, "max_steps": 1, "it_rope": "even", "nupi": {"evaluations": 0}}
    finetune = Finetune.declare(trained, "twice", changes)
    train_adapter(finetune)
    rows = ablate(finetune, Runner(trained).ask)
    assert set(rows["arm", "seeds"].rows()) == {
        (arm, 2) for arm in ("full", "no_it_rope", "no_time_prompt")
    }
    twin = Finetune.open(trained, "twice-seed-1-no-it-rope").card().training.settings
    assert (twin["seed"], twin["it_rope"], twin["max_steps"]) == (1, "off", 1)
