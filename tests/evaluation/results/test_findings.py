"""The sentences that the report, the terminal and Dagster's UI open with."""

from dataclasses import replace

import pytest

from reeltext.cli.output import print_standings
from reeltext.evaluation.results.boards import boards
from reeltext.evaluation.results.figures import against_chance
from reeltext.evaluation.results.findings import findings
from reeltext.evaluation.results.summary import LEADERBOARD
from reeltext.web.report.leaderboard import leaderboard_markdown


@pytest.fixture(scope="module")
def standings(scored_once):
    return scored_once.read(LEADERBOARD)


@pytest.fixture
def row(standings):
    """Makes an overall row with no rival."""
    fields = {"next_model": None, "gap": None, "gap_real": None, "main_cause": None, "beats": ()}
    plain = replace(
        next(r for r in standings if r.overall), role="protocol", at_chance=False, **fields
    )
    return lambda model, value, **more: replace(
        plain, **{"model": model, "value": value, "task": "needle", "metric": "anls"} | more
    )


def said(*rows):
    [board] = boards(rows)
    return " ".join(findings(board))


@pytest.mark.parametrize(
    ("metric", "value", "low", "high", "chance", "words"),
    [
        ("word_f1", 0.5, 0.165, 0.835, 0.637, "no different from chance"),
        ("word_f1", 0.035, 0, 0.299, 0.005, "no different from chance"),
        ("word_f1", 0.5, 0.4, 0.6, 0.637, "below chance"),
        ("word_f1", 0.5, 0.4, 0.6, 0.005, "above chance"),
        ("cer", 0.5, 0.4, 0.6, 1, "better than chance"),
        ("cer", 0.5, None, None, 1, ""),
    ],
)
def test_chance_is_judged_by_the_interval(row, metric, value, low, high, chance, words):
    cell = row("m", value, task="frame_ocr", metric=metric, ci_low=low, ci_high=high, chance=chance)
    assert against_chance(cell) == words


def test_a_real_gap_on_another_metric_is_named(row):
    gap = {"task": "frame_ocr", "next_model": "b", "gap_ci_low": -1}
    text = said(
        row("a", 90, metric="accuracy", gap=2, gap_real=False, **gap),
        row("b", 88, metric="accuracy", task="frame_ocr"),
        row("a", 0.1, metric="wer", gap=-0.3, gap_real=True, **gap),
        row("b", 0.4, metric="wer", task="frame_ocr"),
    )
    assert "Its lead of 2.00 over b is unproven" in text
    assert "On “WER”, a leads b by a real gap." in text


def test_equal_scores_tie_and_the_main_cause_is_given(row):
    text = said(row("a", 0.5, main_cause="not_sampled", n_main_cause=7, n_missed=9), row("b", 0.5))
    assert text.startswith("a and b tie at 0.500")
    assert "In 7 of a's 9 misses, the evidence was in no frame" in text


def test_a_model_is_said_to_pass_its_evidence_row_only_by_a_real_gap(row):
    control = row("a+evidence", 0.5, role="ceiling", reference_to="a")
    for beats in (("a+evidence",), ()):
        [board] = boards([row("a", 0.6, beats=beats), row("b", 0.9), control])
        assert bool(board.why_passed("a+evidence")) == bool(beats)


def test_larger_frames_are_not_advised_where_they_are_at_full_size(row):
    for full_size in (True, False):
        text = said(row("a", 0.5, main_cause="unreadable", full_size=full_size))
        assert ("Larger frames may help" in text) != full_size


def test_the_terminal_the_report_and_markdown_say_the_same(scored_once, standings, capsys):
    print_standings(standings, as_json=False)
    terminal = " ".join(capsys.readouterr().out.split())
    page = (scored_once.report / "index.html").read_text()
    markdown = leaderboard_markdown(standings)
    for board in boards(standings):
        first = findings(board)[0].partition("`")[0]
        assert all(first in text for text in (terminal, page, markdown))
    assert "within 5 s within 30 s within 60 s within 120 s" in terminal
    assert "| 1. oracle | 1.000 (" in markdown
