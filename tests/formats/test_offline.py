import json
import shutil

import pytest
from PIL import Image

from reeltext.asking.request import Request, View
from reeltext.asking.runner import Runner
from reeltext.asking.structured import closed_object
from reeltext.asking.waiting import WaitingRequests
from reeltext.errors import ReeltextError
from reeltext.formats.offline import export_requests, import_replies
from reeltext.study.folder import StudyFolder
from reeltext.study.tables import QUESTIONS
from tests.support.studies import overall, reeltext

MODEL = "offline/far-away"


class Grey:
    key, size = "grey", (64, 36)

    def frames_at(self, times, max_side=None):
        return (Image.new("RGB", self.size, (int(time),) * 3) for time in times)


def request(prompt, times=(1.0, 2.0), time_prompt="none", **more):
    view = View(video=Grey(), times=times, time_prompt=time_prompt, duration=9)
    return Request(view=view, prompt=prompt, max_tokens=8, **more)


def exported(folder):
    return [json.loads(line) for line in (folder / "requests.jsonl").read_text().splitlines()]


def write_replies(file, replies):
    file.write_text("\n".join(json.dumps({"id": i, "reply": r}) for i, r in replies.items()))


def answers(study, requests):
    return [(o.answer.status, o.answer.reply) for o in Runner(study).ask(MODEL, requests, "test")]


@pytest.fixture
def study(tmp_path):
    return StudyFolder.create(tmp_path / "study")


def test_replies_come_in_parts_and_in_any_order_and_outlive_the_cache(study, tmp_path):
    requests, out = [request("A?"), request("B?", (2.0, 3.0))], tmp_path / "out"
    assert answers(study, requests) == [("pending", "")] * 2
    assert export_requests(study, out) == {"requests": 2, "pictures": 3}
    first, second = exported(out)
    assert first["pictures"][1] == second["pictures"][0]
    assert Image.open(out / second["pictures"][1]).getpixel((0, 0)) == (3, 3, 3)

    write_replies(out / "replies-2.jsonl", {second["id"]: "bee"})
    assert import_replies(study, out) == ({"replies": 1, "already_stored": 0}, [])
    assert answers(study, requests) == [("pending", ""), ("ok", "bee")]
    assert WaitingRequests(study).counts() == {MODEL: 1}

    shutil.rmtree(study.cache)
    (out / "Replies.csv").write_text(f"My answers\n\nID;Reply\n{first['id']};ay\n{second['id']};\n")
    assert import_replies(study, out) == ({"replies": 1, "already_stored": 1}, [])
    assert answers(study, requests) == [("ok", "ay"), ("ok", "bee")]
    assert WaitingRequests(study).notice() is None


def test_bad_rows_are_named_and_the_good_ones_are_kept(study, tmp_path):
    schema, out = closed_object(n={"type": "integer"}), tmp_path / "out"
    requests = [request("A?"), request("B?", schema=schema), request("C?", schema=schema)]
    answers(study, requests)
    export_requests(study, out)
    a, b, c = (row["id"] for row in exported(out))
    write_replies(out / "replies.jsonl", {a: "one", b: {"n": 1}, c: '{"n": ', "r-0": "?"})
    write_replies(out / "replies_again.jsonl", {a: "two"})
    counts, problems = import_replies(study, out)
    assert counts["replies"] == 2
    causes = ["no whole JSON object", "exported no request", "another reply"]
    assert [cause in str(p) for cause, p in zip(causes, problems, strict=True)] == [True] * 3
    assert answers(study, requests) == [("ok", "one"), ("ok", '{"n": 1}'), ("pending", "")]


def test_refusals_and_cut_off_replies_keep_their_status(study, tmp_path):
    rows = ["B1,Truncated", ",refused", "I can't help with that.,", "B12,", "B12,lost", ",lost"]
    requests, out = [request(f"{number}?") for number in range(len(rows))], tmp_path / "out"
    answers(study, requests)
    export_requests(study, out)
    lines = (f"{each['id']},{row}\n" for each, row in zip(exported(out), rows, strict=True))
    (out / "replies.csv").write_text("id,reply,status\n" + "".join(lines))
    (problem,) = import_replies(study, out)[1]
    assert "'lost' is unknown" in str(problem)
    statuses = [status for status, _reply in answers(study, requests)]
    assert statuses == ["truncated", "refused", "refused", "ok", "pending", "pending"]


def test_a_step_that_runs_again_withdraws_what_it_no_longer_needs(study, tmp_path):
    for prompt in ("Old?", "New?"):
        runner = Runner(study)
        runner.begin("step")
        runner.ask(MODEL, [request(prompt)], "test")
    export_requests(study, tmp_path / "out")
    assert [row["prompt"] for row in exported(tmp_path / "out")] == ["New?"]


def test_text_between_the_pictures_is_exported_in_its_place(study, tmp_path):
    answers(study, [request("When?", time_prompt="interleaved")])
    export_requests(study, tmp_path / "out")
    (row,) = exported(tmp_path / "out")
    assert row["captions"] == ["1s:", "2s:"]
    assert row["prompt"].startswith("The video has a total duration of 9 seconds")
    assert row["prompt"].endswith("When?")


def test_there_is_nothing_to_export_before_anything_is_asked(study, tmp_path):
    with pytest.raises(ReeltextError, match="No request is waiting"):
        export_requests(study, tmp_path / "out")


@pytest.mark.slow
def test_a_model_with_no_shared_disk_reaches_the_leaderboard(built, tmp_path):
    out, evaluate = tmp_path / "out", ("evaluate", "-m", MODEL, "--task", "needle")
    reeltext(built, *evaluate)
    assert "far-away" not in overall(built)
    assert "reeltext export requests" in reeltext(built, "status")
    reeltext(built, "export", "requests", out)
    known = {row.question: row.answers[0] for row in built.read(QUESTIONS)}
    replies = {row["id"]: known[row["prompt"].splitlines()[0]] for row in exported(out)}
    write_replies(out / "replies.jsonl", replies)
    reeltext(built, "import", "replies", out)
    reeltext(built, *evaluate)
    assert (overall(built)["far-away"].value, overall(built)["far-away"].coverage) == (1, 1)
    assert reeltext(built, "status", "--json")["waiting"] == {}


def test_replies_that_were_copied_from_a_chat_or_a_terminal_are_read_clean(study, tmp_path):
    requests, out = [request("A?")], tmp_path / "out"
    answers(study, requests)
    export_requests(study, out)
    line = json.dumps({"id": exported(out)[0]["id"], "reply": "\x1b[32mB12\x1b[0m\0"})
    (out / "replies.jsonl").write_text(f"```jsonl\n{line}\n```\n")
    import_replies(study, out)
    assert answers(study, requests) == [("ok", "B12")]
