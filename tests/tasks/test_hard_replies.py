"""Replies that once got a wrong score, each taken through `reeltext.score`."""

import json
from pathlib import Path

import polars as pl
import pytest

import reeltext

LINES = Path(__file__).with_name("choices.jsonl").read_text(encoding="utf-8").splitlines()


@pytest.mark.parametrize("row", [json.loads(line) for line in LINES], ids=lambda r: r["prediction"])
def test_a_hard_reply_gets_its_right_score(row):
    columns = {name: row[name] for name in ("prediction", "options", "answer") if name in row}
    scored = reeltext.score(pl.DataFrame([columns]), row["task"], per_row=True)
    assert scored.item(0, row["column"]) in row["expected"]
