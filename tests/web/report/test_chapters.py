from dataclasses import replace

import polars as pl
import pytest

from reeltext.tasks.catalog import TASKS
from tests.support.reports import publish

NEEDLE = TASKS["needle"].scores
KEYS = {"domain": "talks", "model": "oracle"}


def sheet(study, name):
    return pl.read_csv(study.report / "tables" / f"{name}.csv")


def test_window_lengths_get_a_curve_and_the_papers_second_table(scored):
    rows = [
        replace(row, window_minutes=minutes, anls=anls)
        for row in scored.read(NEEDLE, **KEYS)
        for minutes, anls in ((2, 1.0), (10, 0.25))
    ]
    scored.write(NEEDLE, rows, **KEYS)
    assert "ANLS against window length" in publish(scored).read_text()
    ours = sheet(scored, "needle-anls-by-window_minutes").filter(model="oracle")
    assert ours.select("2 min", "10 min").row(0) == (1, 0.25)
    assert sheet(scored, "published-window_minutes-anls")["20 min"][0] == 0.182


def test_needles_are_counted_in_the_fifth_of_the_window_that_holds_them(scored):
    first, *rest = scored.read(NEEDLE, **KEYS)
    late = [replace(row, needle_place=0.5) for row in rest]
    scored.write(NEEDLE, [replace(first, needle_place=1.0, anls=0.0), *late], **KEYS)
    scored.write(NEEDLE, [], domain="sports", model="oracle")
    publish(scored)
    ours = sheet(scored, "needle-anls-by-place").filter(model="oracle")
    assert ours.select("middle fifth", "last fifth", "last fifth n").row(0) == (1, 0, 1)


def test_a_public_set_has_its_own_board_beside_the_papers_first_table(scored):
    rows = [replace(row, dataset="m4-vitevqa") for row in scored.read(NEEDLE, **KEYS)]
    scored.write(NEEDLE, rows, **KEYS)
    assert "TextVidBench, Table 1" in publish(scored).read_text()
    assert sheet(scored, "needle-m4-vitevqa-official")["ANLS n"][0] == len(rows)


@pytest.mark.slow
def test_a_model_whose_every_request_failed_is_no_row(scored):
    for domain in ("talks", "sports"):
        keys = KEYS | {"domain": domain}
        failed = {"status": "error", "missed": None}
        failed |= dict.fromkeys(metric.name for metric in TASKS["needle"].metrics)
        scored.write(NEEDLE, [replace(r, **failed) for r in scored.read(NEEDLE, **keys)], **keys)
    publish(scored)
    assert "oracle" not in sheet(scored, "needle-leaderboard")["model"]
