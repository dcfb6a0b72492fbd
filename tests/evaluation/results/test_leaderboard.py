import json
from dataclasses import replace

import pytest

from reeltext.cli import output
from reeltext.evaluation.results.leaderboard import rank
from reeltext.evaluation.results.summary import LEADERBOARD
from reeltext.tasks.catalog import TASKS
from tests.support.scripted import Scripted
from tests.support.studies import overall, reeltext

ROWS = {
    "needle": {"answers": ["a"], "dataset": "egotextvqa"},
    "grounding": {"target": 5, "duration": 600},
    "dynamics": {"values": ["1", "2"]},
    "frame_ocr": {"reference": "a b"},
    "multiple_choice": {
        "options": ["1", "2"],
        "answers": ["1"],
        "dataset": "video-mme",
        "rotated_replies": ["B"],
    },
}
VERDICTS = {
    "multiple_choice": '{"letters": []}',
    "needle": '{"correct": "yes", "score": 4}',
    "dynamics": '{"score": 7}',
}


def test_every_row_has_its_count_and_chance_and_with_enough_videos_an_interval(scored_once):
    rows = scored_once.read(LEADERBOARD)
    assert {row.task for row in rows} == {"needle", "grounding", "dynamics", "frame_ocr"}
    assert all(row.n and row.chance is not None for row in rows)
    assert all((row.ci_low is None) == (row.n_videos < 3) for row in rows)


@pytest.mark.parametrize("task", TASKS)
def test_every_metric_of_a_scored_file_has_them_too(task, built, cast, tmp_path):
    cast.add(built, "judge", Scripted(lambda *_: VERDICTS[task]))
    lines = (ROWS[task] | {"prediction": f"{n}", "video_id": f"v{n % 3}"} for n in range(6))
    (file := tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, lines)))
    rows = reeltext(built, "score", file, "--task", task, "--judge", "judge", "--json")
    apart = {"token_f1", "grounded_accuracy"}  # VidText's own, and that of rows that cite a time.
    metrics = [metric.name for metric in TASKS[task].metrics if metric.name not in apart]
    assert [row["metric"] for row in rows] == metrics
    for row in rows:
        assert (row["n"], row["n_videos"]) == (6, 3)
        assert row["ci_low"] <= row["value"] <= row["ci_high"]
        # Only a choice has a known chance when a judge reads it.
        is_unmeasured = row["judge"] is not None and task != "multiple_choice"
        assert (row["chance"] is None) == is_unmeasured


def test_gaps_are_marked_within_a_role_and_never_across(scored_once):
    rows = overall(scored_once, free_rows=True)
    assert (rows["oracle"].next_model, rows["oracle"].gap_real) == ("typist", False)
    assert (rows["typist"].next_model, rows["typist"].gap_real) == ("joker", True)
    assert rows["oracle"].beats == rows["typist"].beats == ("joker",)
    assert rows["guided"].beats == rows["ocr-lookup"].beats == ()


def test_the_lower_error_rate_is_the_one_ahead(scored_once):
    rows = overall(scored_once, "cer").values()
    assert all(row.gap <= 0 for row in rows if row.next_model)
    assert max(rows, key=lambda row: row.value).next_model is None


def test_the_terminal_sets_groups_apart_within_80_columns(scored_once, monkeypatch, capsys):
    monkeypatch.setattr(output, "_PIPED_WIDTH", 80)
    output.print_standings(scored_once.read(LEADERBOARD), as_json=False)
    lines = capsys.readouterr().out.splitlines()
    names = [line.split()[0] for line in lines if line[:3].strip() and " chance" not in line]
    assert names[2:8] == ["oracle", "typist", "joker", "guided:", "guided", "reference:"]
    assert names.count("joker+no-frames") == 2
    assert "*" in next(line for line in lines if line.startswith("typist"))
    assert "…" not in "".join(lines)


def test_pooled_origins_are_named_and_each_is_ranked_by_itself(scored):
    needle = TASKS["needle"].scores
    for model, value in [("oracle", 0.0), ("typist", 1.0)]:
        keys = {"domain": "talks", "model": model}
        own = {"tags": ("origin:imported",), "anls": value}
        scored.write(needle, [replace(row, **own) for row in scored.read(needle, **keys)], **keys)
    rows = {
        (row["model"], row["tag"]): row for row in rank(scored).filter(metric="anls").to_dicts()
    }
    assert "pools 6 generated and 12 imported" in overall(scored)["oracle"].notes
    assert rows["typist", "origin:imported"]["next_model"] == "oracle"
    assert rows["oracle", "origin:generated"]["next_model"] == "typist"
    assert rows["oracle", "origin:imported"]["domain"] is None
