import pytest

from benchmarks import scale_study
from reeltext.study.folder import StudyFolder
from reeltext.study.tables import QUESTIONS
from tests.support.studies import overall, reeltext


@pytest.mark.slow
def test_a_generated_study_is_scored_with_no_pixels_and_ranks_by_skill(tmp_path):
    reeltext(tmp_path, "run", scale_study.generate_study(tmp_path, videos=1, models=2))
    study = StudyFolder(tmp_path)
    assert len(study.read(QUESTIONS)) == scale_study.QUESTIONS_A_VIDEO
    scores = overall(study)
    assert 0 < scores["scripted-0"].value < scores["scripted-1"].value < 1
