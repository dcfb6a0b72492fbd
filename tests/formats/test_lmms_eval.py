import json
import runpy

import polars as pl
import pytest

from reeltext.errors import ReeltextError
from reeltext.formats.lmms_eval.logs import _answer
from reeltext.study.sheets import SheetRow
from reeltext.study.tables import QUESTIONS
from reeltext.video.probe import probe
from tests.support.studies import overall, reeltext


def export(study, folder, *more):
    reeltext(study, "export", "lmms-eval", folder, *more)
    return runpy.run_path(str(folder / "hooks.py"))


def documents(hooks, task):
    return pl.read_parquet(hooks[f"{task}_files"]["data_files"]["test"]).to_dicts()


def write_log(path, hooks, replies):
    """The fields that lmms-eval 0.7 logs for each of (document, reply)."""
    rows = (
        {"input": hooks["text"](doc), "filtered_resps": reply, **hooks["results"](doc, [reply])}
        for doc, reply in replies
    )
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


def test_frames_and_prompts_are_frozen(built, tmp_path):
    hooks = export(built, tmp_path / "task")
    doc = documents(hooks, "grounding")[0]
    assert "frames are: 0s, 3s, 6s, 9s." in hooks["text"](doc)
    expected = [
        [frame.tobytes() for frame in built.file_of(video).frames_at([0, 3, 6, 9])]
        for video in built.usable_videos().values()
    ]
    assert [frame.tobytes() for frame in hooks["visuals"](doc)] in expected


def test_frames_can_be_a_clip(built, tmp_path):
    hooks = export(built, tmp_path / "task", "--clips")
    (clip,) = hooks["visuals"](documents(hooks, "grounding")[0])
    assert probe(tmp_path / clip).duration == pytest.approx(4 + 1)  # The last is doubled.


@pytest.mark.slow
def test_logs_become_a_row_that_is_marked_as_run_elsewhere(built, tmp_path):
    hooks = export(built, tmp_path / "task")
    answers = {question.id: question.answers[0] for question in built.read(QUESTIONS)}
    first, second, *rest = documents(hooks, "needle")
    replies = [(first, f"{answers[first['item_id']]}."), (second, "")]
    log = write_log(tmp_path / "log.jsonl", hooks, replies)
    reeltext(built, "import", "lmms-eval", log, "--model", "longva")
    row = overall(built)["longva"]
    assert (row.value, row.n, row.coverage) == (0.5, 2, 2 / (2 + len(rest)))
    assert "run elsewhere" in row.notes


@pytest.mark.parametrize("change", [{"prompt": "Another prompt"}, {"request_key": "0" * 32}])
def test_a_reply_to_another_request_is_refused(built, tmp_path, change):
    hooks = export(built, tmp_path / "task")
    log = write_log(tmp_path / "log.jsonl", hooks, [(documents(hooks, "needle")[0] | change, "x")])
    with pytest.raises(ReeltextError, match="1 rows have problems"):
        reeltext(built, "import", "lmms-eval", log, "--model", "longva")
    assert built.registry.registered() == []


@pytest.mark.parametrize(
    ("reply", "counts", "status"),
    [
        ("Gate B", {"input_tokens": 900, "output_tokens": 16}, "truncated"),
        ("Gate B12", {"input_tokens": 900, "output_tokens": 15}, "ok"),
        ("Gate B12", None, "ok"),
        ("I'm sorry, I can't help with that.", None, "refused"),
    ],
)
def test_a_logged_reply_has_the_status_that_its_line_shows(reply, counts, status):
    row = SheetRow(1, {"filtered_resps": reply, "token_counts": [counts]})
    assert _answer(row, limit=16).status == status


def test_a_logged_failure_is_not_scored(built, tmp_path):
    hooks = export(built, tmp_path / "task")
    failure = documents(hooks, "grounding")[0], "[LMMS_EVAL_REQUEST_FAILED after 5 retries] 500"
    log = write_log(tmp_path / "log.jsonl", hooks, [failure])
    with pytest.raises(ReeltextError, match="1 rows have problems"):
        reeltext(built, "import", "lmms-eval", log, "--model", "longva")
