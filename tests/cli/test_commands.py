import json
import subprocess
import sys

import polars as pl
import pytest

from reeltext.errors import ReeltextError
from reeltext.study.folder import StudyFolder
from reeltext.tasks.baseline import GUESSER
from tests.support.needs import sample
from tests.support.studies import oracle, overall, reeltext, render


def as_user(*arguments, folder):
    command = [sys.executable, "-m", "reeltext", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def jsonl(path, rows):
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


def per_row(path, task):
    printed = reeltext(None, "score", path, "--task", task, "--per-row")
    return [json.loads(line) for line in printed.splitlines()]


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "reeltext", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"torch", "dagster", "polars", "numpy", "pydantic"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["status"], "not a study"),
        (["run", "nowhere"], "no file, folder"),
        (["run", ".", "--model", "gpt9"], "No model is named 'gpt9'"),
        (["score", "absent.csv", "--task", "needle"], "absent.csv"),
        (["evaluate", "--sample", "few"], "--sample"),
        (["read", "absent.mp4"], "absent.mp4"),
    ],
)
def test_a_mistake_gets_one_line_and_a_failure(arguments, cause, tmp_path):
    result = as_user(*arguments, folder=tmp_path)
    (line,) = result.stderr.splitlines()
    assert cause in line
    assert result.returncode != 0
    assert not result.stdout


def test_an_unknown_setting_is_named(tmp_path):
    (tmp_path / "study.toml").write_text("[needle]\nwindow = 3")
    with pytest.raises(ReeltextError, match=r"needle\.window: unknown key"):
        _ = StudyFolder(tmp_path).settings


def test_a_preset_gives_way_to_the_studys_own_settings(tmp_path):
    (tmp_path / "study.toml").write_text('preset = "paper"\n[needle]\nmax_frames = 9')
    needle = StudyFolder(tmp_path).settings.needle
    assert (needle.windows, len(needle.window_minutes), needle.max_frames) == ("independent", 10, 9)


def test_init_writes_examples_that_register_nothing(tmp_path):
    reeltext(tmp_path, "init")
    assert len(list((tmp_path / "models" / "examples").glob("*.toml"))) > 8
    assert not any(row["registered"] for row in reeltext(tmp_path, "models", "--json"))


def test_models_names_what_each_lacks(tmp_path):
    reeltext(tmp_path, "init")
    (tmp_path / "models" / "a.toml").write_text(
        'provider="openai"\nmodel="x"\napi_key_env="NO_KEY"'
    )
    (tmp_path / "models" / "b.toml").write_text('provider="openai"\nmodel="x"\napi_key="sk-secret"')
    first, second, *_ = reeltext(tmp_path, "models", "--json")
    assert "NO_KEY" in first["lacks"]
    assert "api_key: unknown key" in second["lacks"]
    assert "sk-secret" not in second["lacks"]


def test_doctor_looks_for_a_javascript_runtime(tmp_path):
    found = {row["check"]: row["state"] for row in reeltext(tmp_path, "doctor", "--json")}
    assert "javascript runtime" in found
    assert found["opencv-python-headless"] == "ok"


def test_read_prints_spans_and_subtitles(tmp_path):
    truth = render(tmp_path / "a.mp4", 1)
    spans = [json.loads(line) for line in reeltext(None, "read", tmp_path / "a.mp4").splitlines()]
    heading = truth.lines[0]
    assert (heading.text, heading.start, heading.end) in {
        (span["text"], span["start"], span["end"]) for span in spans
    }
    assert "00:00:00,000 --> " in reeltext(None, "read", tmp_path / "a.mp4", "--format", "srt")


def test_score_reads_csv_json_lines_and_parquet_alike(tmp_path):
    rows = [{"prediction": "7", "answer": "007"}, {"prediction": "NA", "answer": "na"}]
    (tmp_path / "a.csv").write_text("Run 4\r\nPrediction;Answer\r\n7;007\r\n\r\nNA;na\r\n")
    pl.DataFrame(rows).write_parquet(tmp_path / "a.parquet")
    for file in (tmp_path / "a.csv", tmp_path / "a.parquet", jsonl(tmp_path / "a.jsonl", rows)):
        assert [row["anls"] for row in per_row(file, "needle")] == [0, 1]


def test_score_drops_a_full_stop_as_a_study_does(tmp_path):
    file = jsonl(tmp_path / "a.jsonl", [{"prediction": "Exit.", "answer": "exit"}])
    command = ("score", file, "--task", "needle", "--json")
    assert reeltext(None, *command)[0]["value"] == 1


def test_score_claims_no_interval_for_rows_that_name_no_video(tmp_path):
    file = jsonl(tmp_path / "a.jsonl", [{"prediction": n % 2, "answer": 1} for n in range(60)])
    row = reeltext(None, "score", file, "--task", "needle", "--json")[0]
    assert (row["n"], row["n_videos"], row["ci_low"]) == (60, 0, None)
    assert "`video` column" in row["notes"][0]


def test_score_follows_each_rows_status_and_keeps_models_apart(tmp_path):
    rows = [
        {"model": model, "status": status, "prediction": prediction, "answer": answer}
        for model in "ab"
        for status, prediction, answer in [
            ("ok", "x", "x"),
            ("refused", "y", "y"),
            (None, None, "z"),
        ]
    ]
    row, *_ = reeltext(None, "score", jsonl(tmp_path / "a.jsonl", rows), "-t", "needle", "--json")
    assert (row["value"], row["n"], row["coverage"], row["chance"]) == (0.5, 2, 2 / 3, 0)


def test_another_preset_for_an_existing_study_is_refused(tmp_path):
    reeltext(tmp_path, "init")
    with pytest.raises(ReeltextError, match="preset quick"):
        reeltext(tmp_path, "init", "--preset", "paper")


def test_score_gives_parsed_times_and_clusters_by_video(tmp_path):
    rows = [
        {"prediction": reply, "target": "1:40", "duration": 4000, "video_id": number % 3}
        for number, reply in enumerate(["1:45", "no", 100, "2 min"])
    ]
    file = jsonl(tmp_path / "a.jsonl", rows)
    assert [row["seconds"] for row in per_row(file, "grounding")] == [105, None, 100, 120]
    row, *_ = reeltext(None, "score", file, "--task", "grounding", "--json")
    assert (row["metric"], row["value"], row["n"], row["n_videos"]) == ("hit_30", 0.75, 4, 3)
    assert (row["n_unparsed"], row["chance"]) == (1, pytest.approx(0.015))


def test_score_takes_dynamics_with_a_judges_replies(tmp_path):
    row = {"prediction": "3 then 5", "values": [3, 5], "judge_reply": '{"score": 9}'}
    (scored,) = per_row(jsonl(tmp_path / "a.jsonl", [row]), "dynamics")
    assert (scored["event_f1"], scored["judge_score"]) == (1, 9)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"prediction": "1", "target": 420, "duration": 300}, "line 1.*past the duration"),
        ({"prediction": "1", "target": "soon", "duration": 300}, "line 1: target"),
        ({"prediction": "1", "duration": 300}, "no column named target"),
    ],
)
def test_score_names_the_row_that_it_cannot_use(tmp_path, row, cause):
    with pytest.raises(ReeltextError, match=cause):
        per_row(jsonl(tmp_path / "a.jsonl", [row]), "grounding")


@pytest.mark.slow
def test_score_agrees_with_the_leaderboard_on_a_studys_own_table(built, cast):
    answer = oracle(built).script
    cast.add(built, "m").script = lambda prompt, times: answer(prompt, times)[:-3]
    reeltext(built, "evaluate", "--task", "needle", "--domain", "talks")
    file = built.tables / "needle_scores" / "domain=talks" / "model=m" / "data.parquet"
    row, *_ = reeltext(None, "score", file, "--task", "needle", "--json")
    ours = overall(built)["m"]
    assert 0 < ours.value < 1
    assert (row["value"], row["n"]) == (ours.value, ours.n)
    assert row["chance"] == pytest.approx(pl.read_parquet(file)["chance_anls"].mean())
    # Only a study has the words on screen, with which a guess may earn more.
    guessed = pl.read_parquet(file.parent.with_name(f"model={GUESSER}") / file.name)["anls"].mean()
    assert ours.chance == pytest.approx(max(row["chance"], guessed))


def test_videodbs_ground_truth_scored_against_itself(tmp_path):
    files = sample("formats/videodb-ocr").glob("*.json")
    texts = [frame["ocr_text"] for file in files for frame in json.loads(file.read_text())]
    file = jsonl(tmp_path / "a.jsonl", [{"prediction": text, "reference": text} for text in texts])
    rows = {r["metric"]: r for r in reeltext(None, "score", file, "--task", "frame_ocr", "--json")}
    assert (rows["accuracy"]["value"], rows["accuracy"]["n"]) == (100, 1476)
    assert round(rows["accuracy_videodb"]["value"], 2) == 95.87
