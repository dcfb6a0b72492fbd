import shutil

import polars as pl
import pytest

import reeltext
from reeltext.study.tables import TEXT_SPANS
from tests.support import studies
from tests.support.manual import examples
from tests.support.scripted import Scripted


@pytest.mark.slow
def test_the_manuals_example_gives_the_command_lines_tables(built, cast, tmp_path, monkeypatch):
    (notebook := tmp_path / "notebook").mkdir()
    shutil.copytree(built.root / "videos", notebook / "videos")
    monkeypatch.chdir(notebook)
    twin = studies.StudyFolder.create(notebook / "study")
    twin.settings_file.write_text(studies.SETTINGS)
    for study in (built, twin):
        cast.add(study, "smolvlm2-256m", Scripted(lambda *_: "Club"))
    exec(examples("python.md")[0], found := {})
    studies.reeltext(built, "evaluate", "--task", "needle")
    for name in ("questions", "leaderboard"):
        assert found[name].equals(reeltext.Study(built.root).table(name))
    assert found["causes"]["len"].sum() == found["misses"].height > 0
    assert found["page"].exists()


@pytest.mark.slow
def test_estimates_comparisons_searches_and_checks_are_frames(built, cast):
    cast.add(built, "good", studies.oracle(built))
    bad = cast.add(built, "bad", Scripted(lambda *_: "?", usd=1, worst_usd=1))
    study = reeltext.Study(built.root)
    estimate = study.estimate("bad", tasks="needle")
    assert not bad.asked
    study.evaluate(tasks=["needle"])
    assert estimate.filter(model="bad")["requests"].max() == len(bad.asked)
    assert (
        study.compare("good", "bad", tasks="needle").filter(metric="anls")["difference"].item() == 1
    )
    span = built.read(TEXT_SPANS, domain="talks")[0]
    assert study.search(span.text)["video"][0] == span.video_id
    found = study.ask(span.video_id, f'When does "{span.text}" appear?', model="ocr-lookup")
    assert span.start <= found["time"] < span.end
    assert study.check().filter(state="failed")["check"].to_list() == ["enough_coverage"]


def test_reading_and_scoring_need_no_study(built):
    shown = {span.text for span in built.read(TEXT_SPANS, domain="talks")}
    assert set(reeltext.read(built.root / "videos" / "talks" / "talk1.mp4")["text"]) & shown
    rows = pl.DataFrame({"prediction": ["b12", "no"], "answers": [["B12"], ["Oslo"]]})
    assert reeltext.score(rows, "needle", per_row=True)["anls"].to_list() == [1, 0]
    assert set(reeltext.score(rows, "needle")["value"]) == {0.5}


def test_mistakes_are_named(built):
    with pytest.raises(reeltext.ReeltextError, match="leaderboard"):
        reeltext.Study(built.root).table("leaderbord")
    with pytest.raises(reeltext.ReeltextError, match="rapidocr"):
        reeltext.read("a.mp4", engine="tesseract")


@pytest.mark.slow
def test_a_researcher_s_own_questions_are_swept_scored_by_tag_and_exported(built, cast, tmp_path):
    def reads(prompt, times):
        """Likes the letter A, and finds the gate only among several frames."""
        return "A" if "\nA. " in prompt else "B12" if len(times) > 2 else "?"

    models = [cast.add(built, "m", Scripted(reads))]
    cast.update({f"m.max_frames-{count}": models[0] for count in (1, 4)})
    study, asked = reeltext.Study(built.root), {"video": "talk1", "time": 4}
    rows = [
        asked | {"question": "Gate?", "answer": "B12", "tags": "Signs"},
        asked | {"question": "Price?", "answer": "9", "tags": "menus"},
        asked | {"question": "City?", "answer": "A", "tags": "signs", "options": "Oslo|Rome"},
    ]
    counts = study.import_("table", pl.DataFrame(rows)).counts
    assert (counts["questions"], counts["choice_questions"]) == (2, 1)

    scope = {"tasks": ["needle", "multiple_choice"], "domains": "talks", "tags": "SIGNS"}
    sweep = {"needle.max_frames": [1, 4]}
    assert study.estimate("m", sweep=sweep, **scope)["requests"].sum() == 6
    board = study.evaluate("m", sweep=sweep, **scope).filter(domain="all", role="protocol")
    assert (len(models[0].asked), set(board["n"])) == (6, {1})
    rotated = board.filter(task="multiple_choice", model="m.max_frames-4")
    assert rotated["value"].to_list() == [1, 0.5, 0]
    curve = study.sweeps().filter(tag="signs", metric="anls")
    assert curve.select("needle.max_frames", "frames", "value").rows() == [(1, 1, 0), (4, 4, 1)]

    board = study.evaluate("m", tasks="needle", domains="talks").filter(model="m", metric="anls")
    (notes,) = board.filter(domain="all")["notes"]
    assert any(note.endswith("generated and 2 imported") for note in notes)
    assert board.filter(tag="origin:imported")["value"].item() == 0.5
    gaps = study.compare("m", "m.max_frames-1", tasks="needle", tags="signs")
    assert gaps.filter(metric="anls")["difference"].item() == 1

    about = study.export_benchmark(tmp_path / "out", with_videos=True, tags="signs")
    assert (about["questions"], about["choice_questions"], about["videos"]) == (1, 1, 1)
    (theirs := reeltext.Study(tmp_path / "theirs")).import_("benchmark", tmp_path / "out")
    assert theirs.export_benchmark(tmp_path / "again")["hash"] == about["hash"]
    with pytest.raises(reeltext.ReeltextError, match="No tag is named 'sings'"):
        study.leaderboard(tags="sings")
