"""Writing the report again."""

import shutil
from dataclasses import replace

import pytest

from reeltext.study.folder import StudyFolder
from reeltext.tasks.catalog import TASKS
from reeltext.video.file import VideoFile
from reeltext.web.report.folder import ReportFolder
from reeltext.web.report.page import write_report
from tests.support.reports import publish


def files(study):
    found = study.report.rglob("*.*")
    return {str(path.relative_to(study.report)): path.stat().st_ino for path in found}


def contents(study):
    return {name: (study.report / name).read_bytes() for name in files(study)}


@pytest.fixture
def no_decoding(monkeypatch):
    monkeypatch.setattr(VideoFile, "frames_at", lambda *_: pytest.fail("decoded a frame"))


@pytest.mark.usefixtures("no_decoding")
def test_tables_written_again_with_the_same_rows_change_no_file(scored):
    before = files(scored)
    publish(scored)
    assert files(scored) == before


@pytest.mark.usefixtures("no_decoding")
def test_a_changed_reply_rewrites_its_task_alone_and_decodes_nothing(scored):
    table, keys = TASKS["grounding"].scores, {"domain": "talks", "model": "oracle"}
    scored.write(table, [replace(r, reply="anew") for r in scored.read(table, **keys)], **keys)
    before = files(scored)
    publish(scored)
    changed = {name for name, inode in files(scored).items() if before[name] != inode}
    assert "anew" in (scored.report / "data/grounding/detail-0.js").read_text()
    assert not any(name.startswith(("data/needle", "frames")) for name in changed)


@pytest.mark.slow
def test_a_listed_question_keeps_what_it_asks_and_a_cut_is_marked(scored):
    described = f"Find this scene: {'a long street, ' * 15}at night. What does the sign say?"
    table = TASKS["needle"].scores
    first, second, *_ = sorted({row.id for row in scored.read(table, domain="talks")})
    asked = {first: described, second: "why " * 500}
    for model in set(scored.frame(table, domain="talks")["model"]):
        rows = scored.read(table, domain="talks", model=model)
        rows = [replace(row, question=asked.get(row.id, row.question)) for row in rows]
        scored.write(table, rows, domain="talks", model=model)
    publish(scored)
    listed = (scored.report / "data/needle/items.js").read_text().replace("\\u2026", "…")
    assert described in listed
    assert f'"{"why " * 100}…"' in listed


def test_lost_and_damaged_files_are_made_again(scored):
    before = contents(scored)
    next((scored.report / "frames").iterdir()).write_bytes(b"cut")
    (scored.report / "data/dynamics/items.js").unlink()
    (scored.report / "index.html").write_text("")
    write_report(scored)
    assert contents(scored) == before


def test_a_damaged_cache_gives_the_same_report(scored):
    before = contents(scored)
    for memo in (scored.cache / "report").glob("*.json"):
        memo.write_text("{")
    write_report(scored)
    assert contents(scored) == before


def test_a_model_that_was_removed_leaves_no_trace(scored):
    (scored.models / "joker.toml").unlink()
    publish(scored)
    assert not any(b"joker" in content for content in contents(scored).values())


def test_a_video_that_has_gone_costs_only_its_pictures_until_it_is_back(scored, tmp_path):
    videos = next(iter(scored.usable_videos().values())).path
    whole = files(scored).keys()
    shutil.rmtree(scored.report)
    shutil.rmtree(scored.cache / "frames")  # Or the pictures would be made from these.
    moved = shutil.move(scored.root / videos, tmp_path / "away")
    try:
        write_report(scored)
        assert {name.split("/")[0] for name in whole - files(scored).keys()} == {"frames"}
    finally:
        shutil.move(moved, scored.root / videos)
    write_report(scored)
    assert files(scored).keys() == whole


def test_edited_tables_and_a_users_own_files_are_never_lost(tmp_path, capsys):
    def write(version, names):
        folder = ReportFolder(tmp_path, tmp_path / f"ledger-{version}.json")
        folder.part("page", version, lambda: folder.write_tables(dict.fromkeys(names, version)))
        folder.finish()

    write("old", ["used.tex", "unused.tex", "edited.tex", "edited-unused.tex"])
    mine = {"edited.tex": "one", "edited-unused.tex": "two", "notes.txt": "three"}
    for name, text in mine.items():
        (tmp_path / "tables" / name).write_text(text)
    write("new", ["used.tex", "edited.tex"])
    found = {file.name: file.read_text() for file in (tmp_path / "tables").iterdir()}
    (kept,) = (name for name in found if name.startswith("edited.edited-"))
    assert found == mine | {"used.tex": "new", "edited.tex": "new", kept: "one"}
    assert kept in capsys.readouterr().err


def test_a_study_with_nothing_in_it_has_a_report(tmp_path):
    assert "No scores yet" in publish(StudyFolder.create(tmp_path)).read_text()
