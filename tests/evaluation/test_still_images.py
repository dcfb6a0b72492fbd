"""Questions on still images get only the rows, causes and tables that mean something there."""

import pytest
from PIL import Image

from reeltext.evaluation.results.summary import LEADERBOARD
from reeltext.study.folder import StudyFolder
from reeltext.tasks.catalog import TASKS
from tests.support.scripted import Scripted
from tests.support.studies import reeltext


@pytest.mark.slow
def test_still_images_have_no_evidence_row_and_few_tables(tmp_path, cast):
    study = StudyFolder.create(tmp_path / "study")
    for number in range(6):
        Image.new("RGB", (320, 200), (40 * number, 0, 0)).save(tmp_path / f"{number}.png")
    rows = (f"{number}.png,Which gate is on sign {number}?,B{number}" for number in range(6))
    (tmp_path / "q.csv").write_text("\n".join(["video,question,answer", *rows]))
    reeltext(study, "import", "table", tmp_path / "q.csv", "--videos", tmp_path)
    cast.add(study, "m", Scripted(lambda *_: "B1"), references=None)
    printed = " ".join(reeltext(study, "evaluate").split())
    assert {row.model for row in study.read(LEADERBOARD)} == {"m", "m+no-frames"}
    assert set(study.frame(TASKS["needle"].scores, model="m")["cause"]) == {None, "unreadable"}
    assert "Larger frames" not in printed
    tables = {file.stem for file in (study.report / "tables").glob("*.csv")}
    assert tables == {"needle-leaderboard", "needle-causes", "needle-costs"}
