import json
import shutil
import subprocess
import sys

import pytest

from reeltext import load
from reeltext.asking.runner import Runner
from reeltext.errors import ReeltextError
from reeltext.evaluation.trials import plan_trials
from reeltext.formats.model.load import TunedModel
from reeltext.tasks.built_in.needle import Needle
from reeltext.training.ablation import grounding_trials
from reeltext.training.finetune import Finetune
from tests.support.studies import reeltext


@pytest.fixture
def published(trained, tmp_path):
    reeltext(trained, "export", "model", "tuned", tmp_path / "published")
    return tmp_path / "published"


def opened(folder, trained_once):
    return load(folder, base=trained_once / "weights", device="cpu", precision="float32")


def test_the_folder_is_data_and_gives_its_training_videos_by_hash_alone(published, trained):
    texts = {file.name: file.read_bytes() for file in published.iterdir()}
    assert sorted(texts) == [
        "README.md",
        "adapter_config.json",
        "adapter_model.safetensors",
        "reeltext.json",
    ]
    assert b"elite_set" in texts["README.md"]
    assert not any(b"talk0" in text or b"talk1" in text for text in texts.values())
    trained_on = {v.source_hash for v in trained.usable_videos().values() if v.split == "train"}
    assert set(json.loads(texts["reeltext.json"])["training"]["videos"]) == trained_on
    assert not any(str(trained.root.parent.parent).encode() in text for text in texts.values())


def test_it_answers_with_no_study_as_it_did_in_one(published, trained, trained_once, monkeypatch):
    trial = grounding_trials(Finetune.open(trained, "tuned"), "tuned")[0]
    (stored,) = Runner(trained).stored("tuned", [trial.request])
    scheme = trained.registry.find("tuned").tuning.scheme
    shutil.rmtree(trained.root)
    model, replies, reply = opened(published, trained_once), [], TunedModel._replies
    monkeypatch.setattr(TunedModel, "_replies", lambda *a: replies.extend(reply(*a)) or replies)
    model.locate(trained_once / trial.video.path, trial.item.grounding_question)
    assert replies == [stored.answer.reply]
    assert model.card.scheme == scheme


def test_a_guided_adapter_is_shown_what_its_study_would_show_it(trained, trained_once, tmp_path):
    file = trained.models / "tuned.toml"
    file.write_text(f"guided = true\n{file.read_text()}")
    reeltext(trained, "export", "model", "tuned", tmp_path / "guided")
    trial = plan_trials(trained, Needle(), "talks", "tuned")[0]
    model, groups = opened(tmp_path / "guided", trained_once), []
    answer = model._model.answer
    model._model.answer = lambda given: groups.extend(given) or answer(given)
    model.ask(trained.root / trial.video.path, trial.item.question)
    (group,) = groups
    assert all(trial.item.start <= time < trial.item.end for time in group.prefix.times)
    assert group.prompts[0].text == trial.request.prompt


def test_the_system_prompt_of_training_is_restored(published, trained_once):
    file = published / "reeltext.json"
    card = json.loads(file.read_text())
    card["training"]["settings"]["system_prompt"] = "Read closely."
    file.write_text(json.dumps(card))
    assert opened(published, trained_once)._model.system_prompt == "Read closely."


def test_questions_asked_together_get_their_own_answers(published, trained_once):
    model, video = opened(published, trained_once), trained_once / "test" / "talk2.mp4"
    questions = ["Who?", "Where is gate 7?"]
    assert model.ask_all(video, questions) == [model.ask(video, text) for text in questions]
    with pytest.raises(ReeltextError, match="Cannot read"):
        model.ask(video.with_name("missing.mp4"), "Who?")


def test_a_pickle_is_not_read_in_place_of_safetensors(published, trained_once):
    (published / "adapter_model.safetensors").rename(published / "adapter_model.bin")
    with pytest.raises(ReeltextError, match=r"has no adapter_model\.safetensors"):
        opened(published, trained_once)


@pytest.mark.parametrize(
    "change",
    [
        {"format": 2},
        {"base": {"model": "a/b", "weights": "0", "revision": "../../token"}},
        {"scheme": {"it_rope": "all"}},
        {"scheme": {"it_rope": "even", "stretch": {"factors": [0, 1, 1, 1]}}},
    ],
)
def test_a_card_that_makes_no_sense_is_refused(published, trained_once, change):
    file = published / "reeltext.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | change))
    with pytest.raises(ReeltextError, match=r"reeltext\.json: (format|base|scheme)"):
        opened(published, trained_once)


def test_a_base_that_was_a_folder_must_be_named(published):
    with pytest.raises(ReeltextError, match="Pass its path as `base=`"):
        load(published)


def test_a_private_file_in_place_of_the_weights_is_not_published(trained, tmp_path):
    weights = trained.registry.find("tuned").tuning.folder / "adapter_model.safetensors"
    (secret := tmp_path / "secret").write_text("a key")
    weights.unlink()
    weights.symlink_to(secret)
    with pytest.raises(ReeltextError, match="not safetensors"):
        reeltext(trained, "export", "model", "tuned", tmp_path / "out")
    assert not list(tmp_path.glob("out/*"))


def test_only_a_fine_tune_is_exported(trained, tmp_path):
    with pytest.raises(ReeltextError, match="not a fine-tune"):
        reeltext(trained, "export", "model", "tiny", tmp_path / "out")


def test_importing_the_package_imports_only_its_errors():
    code = "import sys, reeltext; print([m for m in sys.modules if m.startswith('reeltext.')])"
    imported = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert imported.strip() == "['reeltext.errors']"
