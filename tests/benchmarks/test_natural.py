import json

import pytest
from typer.testing import CliRunner

from benchmarks.commands import app
from reeltext.errors import ReeltextError
from reeltext.study.sheets import write_csv
from reeltext.study.tables import QUESTIONS
from tests.support.studies import oracle

COLUMNS = ("video", "kind", "question", "answer", "start", "end")


@pytest.fixture
def questions(built, tmp_path):
    settings = built.settings_file.read_text()
    built.settings_file.write_text(settings)
    names = {name: video.source.rpartition("/")[2] for name, video in built.usable_videos().items()}

    def written(shift=0):
        rows = [
            (names[q.video_id], "Quoted", q.question, q.answers[0], q.start + shift, q.end + shift)
            for q in built.read(QUESTIONS, domain="talks")
        ]
        write_csv(tmp_path / "q.csv", COLUMNS, [dict(zip(COLUMNS, r, strict=True)) for r in rows])
        return tmp_path / "q.csv"

    return written


def values(built, *arguments):
    line = ["questions", *map(str, arguments), "--study", str(built.root), "--json"]
    rows = json.loads(CliRunner().invoke(app, line, catch_exceptions=False).stdout)
    return {(row["measure"], row["half"]): row["value"] for row in rows if row["kind"] == "quoted"}


def test_each_half_is_measured_apart_against_its_labels(built, cast, questions):
    cast.add(built, "m", oracle(built), more="guided = { ocr_text = false }")
    measured = values(built, questions(), "-m", "m", "--held-out")
    assert measured["first frame", "tuning"] == measured["first frame", "held out"] == 1
    assert measured["joined, by chance", "tuning"] < 0.03
    assert measured["ANLS m", "held out"] == 1
    assert ("ANLS m", "tuning") not in measured
    mislabelled = values(built, questions(shift=100))
    assert mislabelled["among four", "tuning"] == mislabelled["joined, within 30 s", "tuning"] == 0


def test_a_clip_that_the_study_lacks_is_named_with_its_line(built, questions):
    file = questions()
    file.write_text(file.read_text().replace("talk1", "tlak1"))
    with pytest.raises(ReeltextError, match=r"line \d+: the study has built no video named tlak1"):
        values(built, file)
