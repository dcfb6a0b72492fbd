"""Studies that two releases stored in format 1. The archives never change.

Both were read by real OCR, and hold a domain named 讲座, dynamics, an import, a fine-tune, a judge,
a guided model with its controls, and every kind of review decision. The `late` one also has joined
videos, choice items and both kinds of guidance. The `early` one's judge was shown whole replies.
"""

import itertools
import json
import os
import shutil
import tarfile
import tomllib
from pathlib import Path

import polars as pl
import pytest

from reeltext.asking.ledger import dollars_spent
from reeltext.asking.request import Request, View
from reeltext.asking.runner import Runner
from reeltext.errors import ReeltextError
from reeltext.files import append_record, content_key, read_records, write_cached
from reeltext.models.card import Card
from reeltext.models.protocol import Usage
from reeltext.study.folder import StudyFolder
from reeltext.study.item_store import ItemStore
from reeltext.study.manifest import domains
from reeltext.study.migrations.format_1 import settings
from reeltext.study.tables import DRAFT_QUESTIONS, QUESTIONS
from reeltext.tasks.catalog import ITEM_TYPES
from reeltext.training.finetune import Finetune
from reeltext.training.plan import TrainingPlan
from tests.support.scripted import Scripted
from tests.support.studies import configure, reeltext
from tests.support.tiny_models import tiny_smolvlm

MODELS = ("paid", "guided", "fused", "judge")
SCORES = ("anls", "hit_30", "event_f1", "judge_score", "cer", "accuracy")


def unpack(release, folder):
    with tarfile.open(Path(__file__).with_name(f"format-1-{release}.tar.xz")) as archive:
        archive.extractall(folder, filter="data")
    return folder


def rows(root, table, *more):
    frame = pl.concat(map(pl.read_parquet, root.glob(f"tables/{table}/**/data.parquet")))
    return frame.drop("domain").sort("id", *more)


def files(root):
    found = (file for file in root.rglob("*") if file.is_file() and file.name[0] != ".")
    return {file.relative_to(root): file.read_bytes() for file in found}


@pytest.mark.slow
@pytest.mark.parametrize("release", ["early", "late"])
def test_items_scores_and_dollars_are_equal_and_no_model_is_asked(release, tmp_path, cast):
    old, root = unpack(release, tmp_path / "old"), unpack(release, tmp_path / "study")
    cast |= {name: Scripted() for name in MODELS}
    study = StudyFolder(root)
    assert domains(study) == ["讲座"] == study.frame(QUESTIONS)["domain"].unique().to_list()
    assert study.settings_file.read_text().startswith("# My notes")
    shutil.rmtree(study.tables)
    reeltext(root, "build")
    models = [name for name in MODELS[:3] if (study.models / f"{name}.toml").exists()]
    reeltext(root, "evaluate", *(f"--model={name}" for name in models))

    assert not [prompt for name in models for prompt in cast[name].asked]
    for table in (name for name in ITEM_TYPES if (old / "tables" / name).exists()):
        before = rows(old, table)
        assert rows(root, table).select(before.columns).equals(before), table
    order = ["model", "window_minutes"]
    for table in (folder.name for folder in old.glob("tables/*_scores")):
        before, after = (
            rows(place, table, *order).filter(pl.col("model").str.contains("|".join(models)))
            for place in (old, root)
        )
        if (release, table) == ("early", "dynamics_scores"):
            # That release took a number in the model's reasoning for a value, and gave 0.86.
            assert before["prediction"].to_list() == ["<think>19?</think>11, 13, 15"]
            before = before.with_columns(event_f1=1.0)
        same = ["id", *order, "status", "usd", *(name for name in SCORES if name in before.columns)]
        assert after.select(same).to_dicts() == before.select(same).to_dicts(), table
        if "judge_reply" in before.columns:
            # Those releases judged only some kinds of question. No verdict is asked for again.
            judged = before["judge_reply"].fill_null("") != ""
            assert after.filter(judged)["judge_reply"].equals(before.filter(judged)["judge_reply"])
    packs = (line for log in old.glob("paid/*/*.jsonl") for line in log.read_text().split("\n"))
    answers = [one for pack in packs if pack for one in json.loads(pack)["record"].values()]
    spent = sum(one["answer"]["usage"]["usd"] for one in answers)
    assert reeltext(root, "status", "--json")["usd_spent"] == pytest.approx(spent)

    if release == "late":  # The early study would download a picture encoder for its examples.
        tiny_smolvlm(root / "weights")
        reeltext(root, "instructions")
        assert TrainingPlan(Finetune.open(StudyFolder(root), "tuned")).done
        configure(study, instructions={"turns": 1})
        assert not TrainingPlan(Finetune.open(StudyFolder(root), "tuned")).done


@pytest.mark.parametrize("release", ["early", "late"])
def test_edited_and_rejected_items_are_stored_as_they_were_generated(release, tmp_path):
    study = StudyFolder(unpack(release, tmp_path))
    decided = [
        decision
        for log in study.reviews.glob("*.jsonl")
        for line in log.read_text().split("\n")[1:]
        for decision in json.loads(line)
    ]
    assert {each["action"] for each in decided} == {"accept", "edit", "reject", "add", "undo"}
    for decision in (each for each in decided if each["before"]):
        table = decision["table"].replace(
            "questions", "draft_questions", decision["table"] == "questions"
        )
        stored = pl.read_parquet(study.items / table / f"{decision['video_key']}.parquet")
        (row,) = stored.filter(id=decision["item_id"]).to_dicts()
        assert {name: row[name] for name in decision["before"]} == decision["before"]


def test_a_video_that_the_last_build_could_not_read_is_left_for_the_next(tmp_path):
    (file,) = unpack("late", tmp_path).glob("tables/frames/*/data.parquet")
    pl.read_parquet(file).filter(~pl.col("video_id").str.starts_with("talk")).write_parquet(file)
    study = StudyFolder(tmp_path)
    store, videos = ItemStore(study, DRAFT_QUESTIONS), study.usable_videos()
    states = {name.split("-")[0]: store.read(video).origin.state for name, video in videos.items()}
    assert states == {"talk": "provisional", "train": "final", "match": "final"}


class Killed(BaseException):
    pass


@pytest.mark.slow
@pytest.mark.parametrize(("release", "stride"), [("early", 9), ("late", 1)])
def test_a_migration_that_is_killed_at_any_write_runs_again(release, stride, tmp_path, monkeypatch):
    """One study is killed ever later, so each attempt also meets all that the earlier ones left.

    Most of the early study's writes are one loop, which renames its domain in every table.
    """
    whole, root = unpack(release, tmp_path / "whole"), unpack(release, tmp_path / "killed")
    StudyFolder(whole)
    real, left = os.fsync, 0

    def dying(descriptor):
        nonlocal left
        if (left := left - 1) < 0:
            raise Killed
        real(descriptor)

    monkeypatch.setattr(os, "fsync", dying)
    for attempt in itertools.count(step=stride):
        left = attempt
        try:
            StudyFolder(root)
            break
        except Killed:
            assert tomllib.loads((root / "study.toml").read_text())["format"] == 1
    assert attempt > 5
    assert files(root) == files(whole)


def test_a_study_whose_paid_questions_are_in_no_table_stops_and_is_left_alone(tmp_path):
    shutil.rmtree(unpack("late", tmp_path) / "tables")
    before = files(tmp_path)
    with pytest.raises(ReeltextError, match=r"0\.1\.0.*--rewrite"):
        reeltext(tmp_path, "build")
    assert files(tmp_path) == before
    assert StudyFolder(tmp_path, rewrite=True).settings.format == 2


def test_old_settings_that_are_put_back_change_no_stored_item_and_no_backup(tmp_path):
    old_settings = (unpack("late", tmp_path) / "study.toml").read_text()
    shutil.rmtree(StudyFolder(tmp_path).tables)
    before = files(tmp_path)
    (tmp_path / "study.toml").write_text(old_settings)
    StudyFolder(tmp_path)
    assert files(tmp_path) == before


@pytest.mark.slow
def test_removed_settings_are_named_and_the_old_files_are_kept(tmp_path, capsys):
    old = files(unpack("late", tmp_path))
    study, said = StudyFolder(tmp_path), capsys.readouterr().err
    for name in ("questions.scenes", "guided.method", "origin.toml"):
        assert name in said
    assert study.settings.questions.picture_encoder is False
    assert study.registry.find("fused").spec.guided
    backup = files(tmp_path / "backup" / "format-1")
    changed = {name for name, content in old.items() if files(tmp_path).get(name) != content}
    assert {name: backup[name] for name in changed} == {name: old[name] for name in changed}


@pytest.mark.parametrize(
    "guided",
    ['guided.method = "fused"', 'guided = {method = "fused"}', '[guided]\nmethod = "fused"'],
)
def test_a_model_stays_guided_however_its_method_was_written(guided, tmp_path):
    (file := tmp_path / "models" / "m.toml").parent.mkdir()
    file.write_text(f'\ufeffmodel = "m"\r\n{guided}\r\n')
    assert settings.upgrade_model_files(tmp_path)
    assert tomllib.loads(file.read_text()) == {"model": "m", "guided": True}


def test_impossible_use_is_dropped_and_its_reply_kept(tmp_path, cast):
    study = StudyFolder.create(tmp_path)
    model, request = cast.add(study, "m"), Request(view=View(), prompt="q0", max_tokens=8)
    Runner(study).ask("m", [request], "")
    (log,) = study.paid.glob("*/*.jsonl")
    (pack,) = read_records(log)
    next(iter(pack.values()))["answer"]["usage"] = {"input_tokens": 10**30, "usd": 1e24}
    append_record(log, pack)
    (study.paid / "ledger.jsonl").unlink(missing_ok=True)  # Format 1 had none.
    (tmp_path / "study.toml").write_text("format = 1")

    answer = Runner(StudyFolder(tmp_path)).ask("m", [request], "")[0].answer
    assert (answer.reply, answer.usage, dollars_spent(study.paid)) == ("q0", Usage(), 0)
    assert len(model.asked) == 1


def test_downloads_leave_the_cache(tmp_path):
    (tmp_path / "study.toml").write_text("format = 1")
    place = Path(content_key("https://example.org/a.mp4", 1080), "note.json")
    write_cached(tmp_path / "cache" / "downloads" / place, {"file": "video.mp4"})
    assert (StudyFolder(tmp_path).downloads / place).exists()
    assert not (tmp_path / "cache" / "downloads").exists()


def test_a_published_card_that_names_a_method_is_read(tmp_path):
    adapter = unpack("late", tmp_path) / "finetunes" / "tuned" / "adapter"
    assert json.loads((adapter / "reeltext.json").read_text())["guided"]["method"] == "lexical"
    assert Card.read(adapter).guided.frames == 4
