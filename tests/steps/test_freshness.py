import shutil
from dataclasses import asdict, replace

import pytest

from reeltext.asking.runner import Runner
from reeltext.errors import ReeltextError
from reeltext.ingest import timeline
from reeltext.models.protocol import Answer
from reeltext.models.registry import RegisteredModel
from reeltext.review.decisions import Decision, record
from reeltext.steps import building, evaluation, step
from reeltext.steps.fingerprint import perform
from reeltext.steps.freshness import is_stale, needs_asking, needs_building
from reeltext.steps.step import Work
from reeltext.study import tables
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import add_sources
from reeltext.tasks.catalog import TASKS
from reeltext.video.render import truth_file
from tests.support.scripted import Scripted

NEEDLE, DYNAMICS = TASKS["needle"], TASKS["dynamics"]
DOWN = Scripted(lambda *_: Answer("error"))


def do(study, steps, options=None, **partition):
    study = StudyFolder(study.root)
    for each in steps:
        perform(each, Work(study, partition, Runner(study), options or {}), force=bool(options))


def build(study, domain="talks"):
    do(study, building.STEPS, domain=domain)


def build_items(study, domain="talks"):
    do(study, building.STEPS[building.STEPS.index(building.SHOTS) :], domain=domain)


def evaluate(study, task=NEEDLE, domain="talks", sample=None):
    options = sample and {"sample": sample}
    do(study, [evaluation.PREDICTIONS[task.name]], options, domain=domain, model="m")
    do(study, [evaluation.SCORES[task.name]], domain=domain, model="m")


def swap(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new, 1))


def setting(study, line):
    study.settings_file.write_text(f"{line}\n{study.settings_file.read_text()}")


def listed(study, line):
    study.manifest_file.write_text(f"{study.manifest_file.read_text()}{line}\n")


def talk(study):
    return study.root / "videos" / "talks" / "talk1.mp4"


def reject_one(study, domain="talks"):
    question = study.read(tables.QUESTIONS, domain=domain)[0]
    key = study.usable_videos()[question.video_id].key
    common = {"reviewer": "Ada", "table": "questions", "video_key": key, "item_id": question.id}
    record(study, [Decision(**common, action="reject", before=asdict(question))])


def import_one(study):
    mine = replace(study.read(tables.QUESTIONS, domain="talks")[0], id="mine")
    study.write_import("mine", tables.QUESTIONS, [mine])


@pytest.fixture
def study(built):
    build(built)
    assert not needs_building(built, "talks")
    return built


BUILD_CAUSES = {
    "a new row": lambda s: listed(s, "videos/talks/later.mp4,talks"),
    "a row that moved": lambda s: swap(s.manifest_file, "talk1.mp4,talks", "talk1.mp4,other"),
    "a new id": lambda s: swap(s.manifest_file, "talk1.mp4,talks,", "talk1.mp4,talks,mine"),
    "a split from another domain": lambda s: listed(s, "videos/talks/talk1.mp4,other,,,train,0,5"),
    "other bytes": lambda s: talk(s).write_bytes(b"not a video"),
    "a file gone": lambda s: talk(s).unlink(),
    "a damaged table": lambda s: s.table_file(tables.FRAMES, domain="talks").write_text("x"),
    "the splits": lambda s: setting(s, "splits.train = 1.0"),
    "the quota": lambda s: swap(s.settings_file, "per_video = 6", "per_video = 5"),
    "another truth": lambda s: swap(truth_file(talk(s)), '"role":"heading"', '"role":"sign"'),
    "an import": import_one,
    "a review": reject_one,
}


@pytest.mark.slow
@pytest.mark.parametrize("cause", BUILD_CAUSES)
def test_a_change_calls_for_one_build(study, cause):
    BUILD_CAUSES[cause](study)
    assert needs_building(study, "talks")
    build(study)
    assert not needs_building(study, "talks")


def test_each_lost_table_and_new_code_call_for_a_build(study, monkeypatch):
    files = list(study.tables.glob("*/domain=talks/data.parquet"))
    assert len(files) == sum(len(each.writes) for each in building.STEPS) >= 11
    for file in files:
        aside = file.rename(study.root / "aside")
        assert needs_building(study, "talks"), file
        aside.rename(file)
    assert not needs_building(study, "talks")
    monkeypatch.setattr(step, "code_version", lambda: "edited")
    assert needs_building(study, "talks")


def test_what_bears_on_other_things_calls_for_no_build(study):
    reject_one(study, "sports")
    listed(study, "videos/sports/later.mp4,sports")
    setting(study, "spending_cap_usd = 5")
    assert not needs_building(study, "talks")


def test_a_copy_is_built_once_its_original_has_left(study):
    shutil.copy(talk(study), study.root / "copy.mp4")
    add_sources(study, [str(study.root / "copy.mp4")], "copies")
    build(study, "copies")
    assert not needs_building(study, "copies")
    talk(study).unlink()
    assert needs_building(study, "copies")


def test_a_video_that_is_not_downloaded_calls_for_a_build(study):
    listed(study, "http://127.0.0.1:9/talk.mp4,talks")
    assert needs_building(study, "talks")


def test_a_failed_cut_or_reading_is_worth_retrying(study, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(timeline, "timelines_of", lambda *_: iter(()))
        do(study, building.STEPS, {"forced": True}, domain="talks")
    assert needs_building(study, "talks")
    first, *rest = study.read(tables.VIDEOS, domain="talks")
    study.write(tables.VIDEOS, [replace(first, status="retry"), *rest], domain="talks")
    do(study, building.STEPS[1:], domain="talks")
    assert needs_building(study, "talks")


@pytest.mark.slow
def test_the_later_steps_alone_do_not_vouch_for_old_timelines(study):
    swap(study.settings_file, "exact = true", "exact = false")
    build_items(study)
    assert needs_building(study, "talks")


def test_a_builders_errors_and_changes_call_for_a_build(study, cast):
    swap(study.settings_file, "[questions]", '[questions]\nblind_gate = "gate"')
    cast.add(study, "gate", DOWN)
    build(study)
    assert needs_building(study, "talks")
    cast.add(study, "gate", Scripted(lambda *_: "?"))
    build(study)
    assert not needs_building(study, "talks")
    cast.add(study, "gate", more="temperature = 1.0")
    assert needs_building(study, "talks")


def new_answers(study):
    rows = [replace(row, answers=("0",)) for row in study.read(tables.QUESTIONS, domain="talks")]
    study.write(tables.QUESTIONS, rows, domain="talks")


def lose(table, model):
    return lambda study: study.table_file(table, domain="talks", model=model).unlink()


ASKING_CAUSES = {
    "the items": new_answers,
    "a setting": lambda s: setting(s, "needle.max_frames = 2"),
    "the model's file": lambda s: swap(s.models / "m.toml", "references", "slices = 2\nreferences"),
    "another name for it": lambda s: shutil.copy(s.models / "m.toml", s.models / "twin.toml"),
    "a judge": lambda s: setting(s, 'judge = "m"'),
    "lost predictions": lose(NEEDLE.predictions, "m"),
    "lost scores": lose(NEEDLE.scores, "m"),
    "a lost floor": lose(NEEDLE.predictions, "m+no-frames"),
    "a lost ceiling": lose(NEEDLE.scores, "m+evidence"),
    "a sample": lambda s: evaluate(s, sample=2),
}


@pytest.mark.slow
@pytest.mark.parametrize("cause", ASKING_CAUSES)
def test_a_change_calls_for_one_evaluation(built, cast, cause):
    cast.add(built, "m", references="true")
    assert needs_asking(built, NEEDLE, "talks", "m")
    evaluate(built)
    assert not needs_asking(built, NEEDLE, "talks", "m")
    ASKING_CAUSES[cause](built)
    assert needs_asking(built, NEEDLE, "talks", "m")
    evaluate(built)
    assert not needs_asking(built, NEEDLE, "talks", "m")


def test_other_weights_call_for_an_evaluation(built, cast, monkeypatch):
    cast.add(built, "m")
    evaluate(built)
    monkeypatch.setattr(RegisteredModel, "fingerprint", lambda _entry: "retrained")
    assert needs_asking(built, NEEDLE, "talks", "m")


def test_a_guided_model_follows_the_timelines(built, cast):
    cast.add(built, "m", more="guided = true")
    evaluate(built)
    assert not needs_asking(built, NEEDLE, "talks", "m")
    built.write(tables.TEXT_SPANS, [], domain="talks")
    assert needs_asking(built, NEEDLE, "talks", "m")


def test_imported_predictions_call_for_an_evaluation(built):
    built.models.mkdir(exist_ok=True)
    (built.models / "m.toml").write_text('provider = "elsewhere"\nmodel = "m"')
    evaluate(built)
    assert not needs_asking(built, NEEDLE, "talks", "m")
    built.write_import("m", NEEDLE.predictions, [])
    assert needs_asking(built, NEEDLE, "talks", "m")


def test_items_that_change_during_a_run_are_asked_by_the_next(built, cast):
    cast.add(built, "m", Scripted(lambda *_: new_answers(built) or "?"))
    evaluate(built)
    assert needs_asking(built, NEEDLE, "talks", "m")


def test_an_error_is_asked_again_even_on_the_floor(built, cast):
    blind_fails = Scripted(lambda _text, times: "?" if times else Answer("error"))
    cast.add(built, "m", blind_fails, references="true")
    evaluate(built)
    assert needs_asking(built, NEEDLE, "talks", "m")
    cast.add(built, "m", references="true")
    evaluate(built, sample=1000)
    assert not needs_asking(built, NEEDLE, "talks", "m")


def bad_key(*_):
    raise ReeltextError("the key is wrong")


@pytest.mark.parametrize("judge", [DOWN, Scripted(bad_key)], ids=["errors", "stops"])
def test_unjudged_replies_are_asked_again(built, cast, judge):
    setting(built, 'judge = "judge"')
    cast.add(built, "m")
    cast.add(built, "judge", judge)
    evaluate(built, DYNAMICS, "sports")
    assert needs_asking(built, DYNAMICS, "sports", "m")
    assert not is_stale(StudyFolder(built.root), DYNAMICS, "sports", "m")
    cast.add(built, "judge", Scripted(lambda *_: '{"score": 4}'))
    evaluate(built, DYNAMICS, "sports")
    assert not needs_asking(built, DYNAMICS, "sports", "m")
    cast.add(built, "judge", more="temperature = 1.0")
    assert needs_asking(built, DYNAMICS, "sports", "m")
