import polars as pl
import pytest

from reeltext.evaluation.results.summary import summarise
from reeltext.tasks.catalog import TASKS

NEEDLE = TASKS["needle"]


def summary(*rows):
    """Rows are (id, domain, window, anls). Gives the ANLS rows by domain, window and dataset."""
    scored = [
        NEEDLE.score_row(
            id=name,
            video_id=name,
            source_hash=name,
            window_minutes=window,
            status="error" if anls is None else "ok",
            prediction="",
            answers=("x",),
            anls=anls,
            dataset=dataset[0] if dataset else None,
        )
        for name, _domain, window, anls, *dataset in rows
    ]
    frame = NEEDLE.scores.frame(scored).with_columns(domain=pl.Series([row[1] for row in rows]))
    return {(r.domain, r.window_minutes, r.dataset): r for r in summarise(NEEDLE, "m", frame)}


def test_the_overall_row_averages_questions_with_the_domain_mean_beside_it():
    rows = summary(("a", "x", 2, 1.0), ("a", "x", 10, 0.0), ("b", "x", 2, 1.0), ("c", "y", 2, 0.0))
    overall = rows["all", None, None]
    assert (overall.value, overall.n, overall.n_videos) == (0.5, 3, 3)
    assert overall.domain_mean == pytest.approx(0.375)
    assert overall.ci_low < 0.5 < overall.ci_high


def test_curves_use_only_questions_present_at_every_length():
    rows = summary(("a", "x", 2, 1.0), ("a", "x", 10, 0.0), ("b", "x", 2, 0.0), ("c", "x", None, 0))
    assert (rows["all", 2, None].value, rows["all", 2, None].n) == (1, 1)


def test_an_error_is_a_gap_in_coverage_and_not_a_zero():
    overall = summary(("a", "x", None, 1.0), ("b", "x", None, None))["all", None, None]
    assert (overall.value, overall.n, overall.coverage) == (1, 1, 0.5)


def test_too_few_videos_are_said_and_get_no_interval():
    overall = summary(("a", "x", None, 1.0))["all", None, None]
    assert overall.ci_low is None
    assert "fewer than 3 videos" in overall.notes[0]


def test_a_public_set_never_mixes_with_the_studys_own_questions():
    rows = summary(("a", "x", None, 1.0), ("b", "x", None, 0.0, "m4-vitevqa"))
    assert (rows["all", None, None].value, rows["all", None, "m4-vitevqa"].value) == (1, 0)
