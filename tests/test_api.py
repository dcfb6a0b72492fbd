import shutil

import polars as pl
import pytest

import reeltext
from reeltext.study.tables import TEXT_SPANS
from tests.support import studies
from tests.support.manual import examples
from tests.support.scripted import Scripted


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
