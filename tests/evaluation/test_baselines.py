from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reeltext.asking.runner import Runner
from reeltext.evaluation import baselines
from reeltext.evaluation.baselines import score_baselines
from reeltext.steps.fingerprint import perform
from reeltext.steps.results import BASELINES
from reeltext.steps.step import Work
from reeltext.study.tables import QUESTIONS
from reeltext.tasks.built_in.grounding import best_constant
from reeltext.tasks.catalog import TASKS
from tests.support.studies import overall, reeltext

NEEDLE = TASKS["needle"]


def anls(study, model):
    return study.frame(NEEDLE.scores, model=model)["anls"].mean()


@pytest.mark.slow
def test_they_are_on_a_study_with_no_model_at_all(built):
    reeltext(built, "evaluate", "--model", "ocr-lookup")
    needle, times = (overall(built, name, free_rows=True) for name in ("anls", "hit_5"))
    assert set(times) == set(baselines.FREE_ROWS) == {*needle, "best-constant"}
    assert needle["ocr-lookup"].value == times["ocr-lookup"].value == 1
    assert needle["random"].value < 0.3
    assert {row.role for row in times.values()} == {"baseline", "ceiling"}


def test_the_perfect_reader_misses_only_what_was_not_sampled(built):
    built.settings_file.write_text("needle.max_frames = 1\n")
    study = type(built)(built.root)
    score_baselines(study)
    questions = study.read(QUESTIONS)
    hits = study.frame(NEEDLE.scores, model="perfect-reader").filter(anls=1)["id"]
    assert set(hits) == {q.id for q in questions if q.start <= 6 < q.end}
    assert 0 < len(hits) < len(questions)


@pytest.mark.slow
def test_they_are_worked_out_again_only_when_something_changes(built, monkeypatch):
    def run_step():
        perform(BASELINES, Work(built, {}, Runner(built)))

    run_step()
    with monkeypatch.context() as patch:
        patch.delattr(baselines, "plan_trials")
        run_step()
    built.table_file(NEEDLE.scores, domain="talks", model="ocr-lookup").write_text("damaged")
    run_step()
    assert anls(built, "ocr-lookup") == 1
    edited = [replace(q, answers=("0000",)) for q in built.read(QUESTIONS, domain="talks")]
    built.write(QUESTIONS, edited, domain="talks")
    run_step()
    assert anls(built, "ocr-lookup") < 1


def test_a_model_of_the_users_keeps_its_name(built, cast):
    cast.add(built, "random")
    score_baselines(built)
    assert built.frame(NEEDLE.scores, model="random").is_empty()


@given(st.lists(st.integers(0, 300), min_size=1, max_size=12))
def test_no_constant_time_beats_the_best(targets):
    def hits(time):
        return sum(abs(time - target) <= 30 for target in targets)

    assert hits(best_constant(targets)) == max(map(hits, range(301)))
