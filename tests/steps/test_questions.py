import re
from dataclasses import asdict, replace

import pytest
from PIL import Image

from reeltext.questions.verifiers.gates import answer_in_question, evidence_inside
from reeltext.review.decisions import Decision, record
from reeltext.steps.questions import draft_questions, finish_questions, select_key_frames
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import add_sources
from reeltext.study.tables import FRAME_FUNNEL, KEY_FRAMES, QUESTION_FUNNEL, QUESTIONS
from reeltext.video.render import Recipe
from reeltext.video.write import write_video
from reeltext.workflows.pipeline import Pipeline
from tests.support.screens import assert_adds_up, rendered_study

RECIPE = Recipe(seconds=48, size=(480, 270), fps=1, scene_seconds=8, text_sizes=(20,))


def build(study, ask=None):
    select_key_frames(study, "d", ask)
    draft_questions(study, "d", ask)
    return QUESTIONS.rows(finish_questions(study, "d"))


@pytest.mark.slow
@pytest.mark.parametrize("exact", [True, False], ids=["exact", "real OCR"])
def test_questions_agree_with_the_truth(tmp_path, exact):
    recipe = replace(RECIPE, seconds=16, kinds=("slide",))
    study, truth = rendered_study(tmp_path, recipe, f"timeline.exact = {str(exact).lower()}")
    questions = build(study)
    assert len(questions) >= 4
    assert len({question.generator for question in questions}) >= 2
    for question in questions:
        starts = [
            line.start for line in truth.lines_at(question.time) if question.answers[0] in line.text
        ]
        assert question.start in starts
        assert evidence_inside(question, truth.duration)
        assert not answer_in_question(question.question, question.answers)
        assert question.made_by == (() if exact else ("rapidocr",))
    assert_adds_up(study.read(FRAME_FUNNEL), len(study.read(KEY_FRAMES)), given=truth.duration)
    assert_adds_up(study.read(QUESTION_FUNNEL), len(questions))


def test_another_study_of_the_same_video_has_the_same_questions(tmp_path):
    one, other = (build(rendered_study(tmp_path / name, RECIPE)[0]) for name in "ab")
    assert one == other != []


def test_imports_and_decisions_are_laid_over_the_drafts(tmp_path):
    study, truth = rendered_study(tmp_path, RECIPE)
    first, second, *rest = build(study)
    mine = replace(first, answers=("007",), generator="import")
    study.write_import("mine", QUESTIONS, [mine, replace(mine, id="x", video_id="elsewhere")])
    rejection = Decision(
        reviewer="r", table=QUESTIONS.name, video_key=truth.video_hash,
        item_id=second.id, action="reject", before=asdict(second),
    )  # fmt: skip
    record(study, [rejection])
    assert build(study) == [mine, *rest]


def test_a_video_that_opts_out_gets_no_questions_and_no_message(tmp_path, capsys):
    assert build(rendered_study(tmp_path, RECIPE, build=False)[0]) == []
    assert "no questions" not in capsys.readouterr().err


@pytest.mark.slow
def test_a_video_with_no_text_gets_a_plain_message(tmp_path, capsys):
    blank = Image.new("RGB", (320, 180), "navy")
    write_video(tmp_path / "sky.mp4", ((time, blank) for time in range(4)), blank.size, fps=1)
    study = StudyFolder.create(tmp_path / "study")
    add_sources(study, [str(tmp_path / "sky.mp4")], "d")
    Pipeline(StudyFolder(study.root)).build(["d"])
    assert re.search(r"sky-\w+ has no questions: OCR found no text in it", capsys.readouterr().err)
