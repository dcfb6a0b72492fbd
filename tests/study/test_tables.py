import polars as pl

from reeltext.study.folder import StudyFolder
from reeltext.study.tables import QUESTIONS
from tests.support.items import a_question


def test_a_table_written_before_a_column_existed_still_opens(tmp_path):
    study = StudyFolder.create(tmp_path)
    study.write(QUESTIONS, [a_question()], domain="d")
    file = study.table_file(QUESTIONS, domain="d")
    pl.read_parquet(file).drop("made_by", "review", "doubt").write_parquet(file)
    assert study.read(QUESTIONS) == [a_question()]
