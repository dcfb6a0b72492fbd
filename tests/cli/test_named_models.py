"""Models named on the command line, with no file written by hand."""

import socket
from pathlib import Path

import pytest

from reeltext.asking.ledger import dollars_spent
from reeltext.checks.audit import audit
from reeltext.errors import ReeltextError
from reeltext.files import read_toml, write_text
from reeltext.study.folder import StudyFolder
from reeltext.tasks.catalog import TASKS
from tests.support.api_server import KEY, ApiServer, Say, thinking_first
from tests.support.studies import SETTINGS, configure, oracle, overall, reeltext

NEEDLE = ("--task", "needle", "--domain", "talks")


def knowing(study):
    script = oracle(study).script
    return lambda asked: script(asked.text, ())


def url(server):
    return server.settings()["base_url"]


@pytest.mark.slow
def test_one_command_takes_videos_and_a_server_to_a_leaderboard(built, tmp_path):
    write_text(tmp_path / "new" / "study.toml", SETTINGS)
    with ApiServer(knowing(built)) as server:
        named = ("--model", "openai-compatible/Org/Seer:7B", "--base-url", url(server))
        reeltext(tmp_path / "new", "run", built.root / "videos" / "talks", *named, "-t", "needle")
        asked, study = len(server.asked), StudyFolder(tmp_path / "new")
        reeltext(study, "evaluate", "--model", named[1], "-t", "needle")
    assert overall(study)["seer-7b"].value == 1
    assert read_toml(study.models / "seer-7b.toml")["model"] == "Org/Seer:7B"
    assert (study.registry.registered(), len(server.asked)) == (["seer-7b"], asked)


@pytest.mark.slow
def test_each_vendors_thinking_model_scores_as_a_plain_one_within_its_estimate(built, monkeypatch):
    names = ["openai/gpt-5-mini", "anthropic/claude-sonnet-5", "gemini/gemini-3.5-flash"]
    chosen = [word for name in names for word in ("--model", name)]
    with ApiServer(thinking_first(knowing(built))) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", url(server))
        for vendor in ("ANTHROPIC", "GOOGLE_GEMINI"):
            monkeypatch.setenv(f"{vendor}_BASE_URL", url(server).removesuffix("/v1"))
        for vendor in ("OPENAI", "ANTHROPIC", "GEMINI"):
            monkeypatch.setenv(f"{vendor}_API_KEY", KEY)
        costs = reeltext(built, "evaluate", *chosen, *NEEDLE, "--dry-run", "--json")
        assert not built.registry.registered()
        reeltext(built, "evaluate", *chosen, *NEEDLE, "--budget", 5)
    rows = overall(built)
    for cost in costs:
        row = rows[cost["model"].partition("/")[2]]
        assert row.value == 1
        assert 0 < row.usd < cost["usd"]
    assert len(server.asked) == sum(cost["requests"] for cost in costs)
    assert dollars_spent(built.paid) == pytest.approx(sum(row.usd for row in rows.values()))
    assert set(built.frame(TASKS["needle"].scores, model="gpt-5-mini")["reasoning"]) == {"Hmm."}
    assert reeltext(built, "compare", *names[:2], "--json")


@pytest.mark.slow
def test_cut_off_replies_stop_the_model_and_fail_the_check(built):
    with ApiServer(lambda _: Say("<think>The slide", end="length")) as server:
        server.register(built, "slow", references=False, reasoning_tokens=9)
        with pytest.raises(ReeltextError, match="slow stopped"):
            reeltext(built, "evaluate", *NEEDLE)
    assert len(server.asked) == overall(built)["slow"].n_truncated == 8
    (verdict,) = (each for each in audit(built) if each.check == "few_cut_off")
    assert verdict.state == "failed"
    assert verdict.problems[0].startswith("slow, needle: 100.0% cut off or empty")


@pytest.mark.slow
def test_a_named_judge_is_no_contestant(built, cast):
    cast.add(built, "m", oracle(built))
    with ApiServer(lambda _: '<think>{"score": 1}</think>{"score": 7}') as server:
        configure(built, judge=f"openai-compatible/judge@{url(server)}")
        reeltext(built, "evaluate", "--task", "dynamics", "--domain", "sports")
    assert overall(built, "judge_score")["m"].value == 7
    assert built.registry.registered() == ["m"]


def test_a_servers_context_and_a_frames_tokens_go_into_its_file(tmp_path):
    study = StudyFolder.create(tmp_path)
    with ApiServer(lambda asked: Say("?", input_tokens=9 + 900 * len(asked.images))) as server:
        server.listed = [{"id": "a", "max_model_len": 1}, {"id": "b", "max_model_len": 8192}]
        spec = study.registry.find(
            study.registry.register(f"openai-compatible/b@{url(server)}")
        ).spec
    assert (spec.limits.context_tokens, spec.tokens_per_image) == (8192, 900)


def test_a_name_finds_the_file_that_its_model_has_and_overwrites_no_other(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    study = StudyFolder.create(tmp_path)
    write_text(study.models / "blind.toml", 'provider = "openai"\nmodel = "a"\nblind = true')
    write_text(study.models / "b.toml", 'provider = "openai"\nmodel = "a"\ntemperature = 1')
    assert study.registry.register("openai/a") == "b"
    other = study.registry.register("openai/b")
    assert other.startswith("b-")
    assert study.registry.register("openai/b") == other
    assert study.registry.register("openai/../../x") == "x"


def test_a_local_model_is_named_by_its_id_or_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for file in ("config.json", "model.safetensors"):
        write_text(Path("weights", "Mine", file), "{}")
    registry = StudyFolder.create(Path("study")).registry
    assert registry.find("hf/Org/Name").local()[0] == "Org/Name"
    assert registry.find(registry.register("hf/weights/Mine")).local()[0] == str(
        tmp_path / "weights" / "Mine"
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-m", "gpt-4o"], "Write openai/NAME"),
        (["-m", "Qwen/Qwen3-VL"], "hf/ORG/NAME"),
        (["-m", "openai/"], "Write openai/NAME"),
        (["-m", "openai/gpt-4o"], "set OPENAI_API_KEY"),
        (["-m", "openai-compatible/m"], "Add --base-url"),
        (["-m", "openai-compatible/m", "--base-url", "localhost:80"], "such as http"),
        (["-m", "openai-compatible/m", "--base-url", "http://a:secret@{closed}"], "hold no key"),
        (["-m", "openai-compatible/m", "--base-url", "http://{closed}"], "Nothing answers"),
        (["-m", "smolvlm2-256m", "--base-url", "http://{closed}"], "needs a model"),
    ],
)
def test_a_name_that_cannot_work_says_why_and_writes_no_file(
    built, monkeypatch, arguments, message
):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        closed = f"127.0.0.1:{unheard.getsockname()[1]}"
        with pytest.raises(ReeltextError, match=message) as raised:
            reeltext(built, "evaluate", *(word.format(closed=closed) for word in arguments))
    assert "secret" not in str(raised.value)
    assert not built.registry.registered()
