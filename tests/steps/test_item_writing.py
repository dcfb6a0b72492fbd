"""Generated items are stored once, and change only when the user says so."""

import shutil
from dataclasses import replace

import polars as pl
import pytest
from PIL import Image, ImageOps

from reeltext.errors import ReeltextError
from reeltext.models.protocol import Answer
from reeltext.review.session import ReviewSession
from reeltext.steps import questions
from reeltext.steps.freshness import needs_building
from reeltext.study import settings
from reeltext.study.folder import StudyFolder
from reeltext.study.given_settings import GivenSettings
from reeltext.study.item_store import ItemStore
from reeltext.study.tables import DRAFT_QUESTIONS, QUESTION_FUNNEL, QUESTIONS, TEXT_SPANS
from reeltext.tasks.catalog import ITEM_TYPES
from reeltext.text.engines.catalog import EngineChoice
from reeltext.text.engines.scripts import sources
from tests.support.scenes import SIZE, film
from tests.support.scripted import Scripted
from tests.support.scripts import reading, written
from tests.support.studies import configure, oracle, reeltext

CHOICES = ITEM_TYPES["choice_questions"]


def build(study, *options):
    reeltext(study, "build", "--domain", "talks", *options)
    return study.read(QUESTIONS, domain="talks")


def pay(study, cast, task="needle"):
    model = cast.add(study, "paid", oracle(study, usd=0.01))
    reeltext(study, "evaluate", "--task", task, "--domain", "talks")
    return model


def reword(monkeypatch):
    """As a new release might."""
    write = questions.write_questions

    def reworded(context):
        drafts, funnel = write(context)
        return [replace(q, id=f"{q.id}2", question=f"Say: {q.question}") for q in drafts], funnel

    monkeypatch.setattr(questions, "write_questions", reworded)


@pytest.mark.slow
def test_items_outlast_a_new_wording_a_removed_recogniser_the_tables_and_the_cache(
    tmp_path, cast, monkeypatch
):
    reading("ru")
    signs = ["Номер вагона: 14", "Platform: Seven", "Поезд до Москвы: 25"]
    video = tmp_path / "videos" / "talks" / "station.mp4"
    film(video, *((3, ImageOps.pad(Image.fromarray(written(sign)), SIZE)) for sign in signs))
    configure(study := StudyFolder.create(tmp_path), questions={"picture_encoder": False})
    reeltext(study, "add", tmp_path / "videos")
    before, model = build(study), pay(study, cast)
    tables = {name: study.read(table) for name, table in ITEM_TYPES.items()}
    assert "ru" in {span.language for span in study.read(TEXT_SPANS)}
    assert before
    assert model.asked

    model.asked.clear()
    reword(monkeypatch)
    without_tesseract(monkeypatch, tmp_path / "bin")
    for folder in (study.tables, study.cache):
        shutil.rmtree(folder)
    build(study)
    reeltext(study, "evaluate", "--task", "needle")
    assert "ru" not in {span.language for span in study.read(TEXT_SPANS)}
    assert {name: study.read(table) for name, table in ITEM_TYPES.items()} == tables
    assert not model.asked


def without_tesseract(monkeypatch, empty_folder):
    """In this process, which remembers the packs, and in those that read for it."""
    monkeypatch.setattr(sources, "_tesseract_packs", frozenset)
    monkeypatch.setenv("PATH", str(empty_folder))


@pytest.mark.slow
def test_text_that_was_unread_gives_new_items_only_once_a_recogniser_is_added(built, monkeypatch):
    before, store = built.read(QUESTIONS, domain="talks"), ItemStore(built, DRAFT_QUESTIONS)
    for video in built.usable_videos(domain="talks").values():
        stored = store.read(video)
        origin = replace(stored.origin, failed_recognisers=("ru",))
        store.write(video, replace(stored, origin=origin))
    reword(monkeypatch)
    monkeypatch.setattr(EngineChoice, "further", lambda _: {"ru": "tesseract"})
    assert build(built, "--force") == before
    monkeypatch.setattr(EngineChoice, "further", lambda _: dict.fromkeys(["ru", "ko"], "tesseract"))
    assert {question.question[:4] for question in build(built)} == {"Say:"}


@pytest.mark.slow
def test_changed_settings_that_would_waste_paid_answers_wait_for_rewrite(built, cast):
    before, model = built.read(QUESTIONS, domain="talks"), pay(built, cast, "grounding")
    with (session := ReviewSession(built, "r")).open():
        (entry,) = (e for e in session.entries.by_handle.values() if e.item == before[-1])
        session.save([session.keep(entry, {})])
    configure(built, questions={"per_video": 1})
    shutil.rmtree(built.tables)
    with pytest.raises(ReeltextError, match=r"per_video.*paid answers unused.*--rewrite") as stop:
        build(built)
    after = build(built, "--rewrite")
    assert before[-1].id in {question.id for question in after}
    lost = {q.grounding_question for q in before} - {q.grounding_question for q in after}
    assert f"leave {sum(text.splitlines()[0] in lost for text in model.asked)} paid" in str(
        stop.value
    )
    kept = pl.read_parquet(built.items / "replaced" / DRAFT_QUESTIONS.name)
    assert set(kept["id"]) == {question.id for question in before}
    assert not needs_building(built, "talks")


@pytest.mark.slow
def test_changing_the_setting_back_keeps_the_items(built, cast, monkeypatch):
    before, given = built.read(QUESTIONS, domain="talks"), built.settings_file.read_text()
    pay(built, cast)
    reword(monkeypatch)
    configure(built, questions={"per_video": 9})
    with pytest.raises(ReeltextError, match="--rewrite"):
        build(built)
    built.settings_file.write_text(given)
    assert build(built) == before


@pytest.mark.slow
def test_changed_settings_take_effect_where_nothing_is_paid_for(built):
    configure(built, questions={"per_video": 1})
    assert len(build(built)) == 2


def test_a_new_default_is_no_change_but_a_new_preset_is(tmp_path, monkeypatch):
    def given():
        return GivenSettings.of(StudyFolder(tmp_path), ["frame_ocr"])

    study, first = StudyFolder.create(tmp_path), given()
    monkeypatch.setitem(settings._PRESETS, "quick", {"frame_ocr": {"frames_per_video": 9}})
    assert given().changed_since(first, ["frame_ocr"]) == []
    configure(study, frame_ocr={"frames_per_video": 4, "prompt": "Read."})
    assert given().changed_since(first, ["frame_ocr"]) == []
    configure(study, preset="full")
    assert given().changed_since(first, ["frame_ocr"]) == ["frame_ocr.slices"]


@pytest.mark.slow
def test_a_video_with_a_failed_request_is_finished_later_and_no_other_is_asked_again(built, cast):
    replies = iter([Answer("error")])
    model = cast.add(built, "filter", Scripted(lambda *_: next(replies, "Yes"), usd=0.01))
    shutil.rmtree(built.items)
    configure(built, questions={"filter": "filter"})
    build(built)
    store, videos = ItemStore(built, DRAFT_QUESTIONS), built.usable_videos(domain="talks").values()
    assert [store.read(video).origin.state for video in videos] == ["provisional", "final"]
    assert needs_building(built, "talks")
    whole, funnel = build(built), built.read(QUESTION_FUNNEL, domain="talks")
    assert not needs_building(built, "talks")
    model.asked.clear()
    for folder in (built.tables, built.paid):
        shutil.rmtree(folder)
    assert (build(built), built.read(QUESTION_FUNNEL), model.asked) == (whole, funnel, [])


@pytest.mark.slow
def test_a_rewrite_that_lacks_a_model_keeps_the_items_and_goes_on_in_the_next_build(
    built, cast, monkeypatch
):
    before, reply = built.read(QUESTIONS, domain="talks"), [Answer("error")]
    pay(built, cast)
    cast.add(built, "filter", Scripted(lambda *_: reply[0], usd=0.01))
    configure(built, questions={"filter": "filter"})
    reword(monkeypatch)
    with pytest.raises(ReeltextError, match="--rewrite"):
        build(built)
    assert not cast["filter"].asked
    assert build(built, "--rewrite") == before
    reply[0] = "Yes"
    assert {question.question[:4] for question in build(built)} == {"Say:"}


@pytest.mark.slow
def test_a_choice_item_changes_only_with_its_own_question(built):
    configure(built, tasks={"multiple_choice": {"generate": True, "choices": 2}})
    build(built)
    first, *others = built.read(CHOICES, domain="talks")
    with (session := ReviewSession(built, "r")).open():
        entries = session.entries.by_handle.values()
        (entry,) = (each for each in entries if f"{each.item.id}:choice" == first.id)
        session.save([session.reject(entry)])
    build(built)
    assert built.read(CHOICES, domain="talks") == others != []


@pytest.mark.slow
def test_a_file_from_before_a_column_was_added_opens_and_a_damaged_one_is_named(built):
    store = ItemStore(built, DRAFT_QUESTIONS)
    video = next(iter(built.usable_videos(domain="talks").values()))
    file, before = store.file(video), store.read(video)
    metadata = {"reeltext": pl.read_parquet_metadata(file)["reeltext"]}
    pl.read_parquet(file).drop("rivals").with_columns(later=1).write_parquet(
        file, metadata=metadata
    )
    assert store.read(video) == before
    file.write_bytes(file.read_bytes()[:-9])
    with pytest.raises(ReeltextError, match=f"{file.name} is damaged"):
        build(built)
