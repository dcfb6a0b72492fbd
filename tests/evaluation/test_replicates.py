"""`evaluate --repeats`, on a loopback server and on a small local network."""

from collections import Counter
from threading import Lock

import polars as pl
import pytest

import reeltext as api
from reeltext.asking.runner import Runner
from reeltext.errors import ReeltextError
from reeltext.evaluation.choices import evaluation_scope
from reeltext.evaluation.costs import CostModel
from reeltext.evaluation.trials import plan_trials
from reeltext.files import write_text
from reeltext.models.hosted.model import fingerprint
from reeltext.models.hosted.thinking import temperature
from reeltext.models.spec import HostedSpec
from reeltext.study.folder import StudyFolder
from reeltext.study.tables import QUESTIONS
from reeltext.tasks.catalog import TASKS
from tests.support.api_server import ApiServer
from tests.support.studies import configure, overall, reeltext

NEEDLE = TASKS["needle"]


def variant(study, repeats=1, model="m", tasks=("needle",), **grid):
    return evaluation_scope(study, [model], tasks, None, grid=grid, repeats=repeats)[0]


@pytest.mark.slow
def test_repeats_ask_a_server_again_with_sampling_and_give_one_row(built):
    questions = built.read(QUESTIONS)
    answers, turns, lock = {q.question: q.answers[0] for q in questions}, Counter(), Lock()

    def right_two_times_in_three(asked):
        with lock:
            turns[key := (asked.text, str(asked.body["messages"]))] += 1
            return answers[asked.text.splitlines()[0]] if turns[key] % 3 else "nothing"

    line = ["evaluate", "-m", "m", "-t", "needle", "--repeats", 3]
    with ApiServer(right_two_times_in_three) as server:
        server.register(built, "m", references=False)
        (planned,) = reeltext(built, *line, "--dry-run", "--json")
        assert "mean of 3 runs" in reeltext(built, *line)
        reeltext(built, *line)
    assert len(server.asked) == planned["requests"] == 3 * len(questions)
    assert {asked.body["temperature"] for asked in server.asked} == {0.7}
    ((name, row),) = overall(built, "accuracy").items()
    runs = built.frame(NEEDLE.scores, model=name).group_by("replicate").agg(pl.mean("accuracy"))
    assert (name, row.n, row.repeats) == ("m.repeats-3", len(questions), 3)
    assert row.spread == pytest.approx(runs["accuracy"].std())
    assert row.value == pytest.approx(runs["accuracy"].mean())
    assert 0.5 < row.value < 0.7
    more = reeltext(built, *line[:-1], 4, "--dry-run", "--json")
    assert more[0]["requests"] == len(questions)


@pytest.mark.slow
def test_a_local_model_s_replicates_differ_and_come_out_the_same_again(built, tiny):
    write_text(built.models / "m.toml", f'provider = "transformers"\nmodel = "{tiny("smolvlm")}"')
    small = {"needle.max_frames": [1], "needle.max_tokens": [6]}
    (name,), (greedy,) = variant(built, 3, **small), variant(built, **small)
    requests = [trial.request for trial in plan_trials(built, NEEDLE, "talks", name)[:3]]

    def replies(model, asked):
        return [each.answer.reply for each in Runner(built).ask_for_scoring(model, asked, "")]

    sampled = replies(name, requests)
    assert len({*sampled, *replies(greedy, requests[:1])}) == 4
    for log in (built.cache / "answers").glob("*/*.jsonl"):
        log.unlink()
    assert replies(name, requests[2:]) == sampled[2:]


def test_the_judge_is_priced_for_each_replicate_and_the_controls_are_asked_once(built, cast):
    cast.add(built, "m", references="true")
    cast.add(built, "j")
    configure(built, judge="j")
    study = StudyFolder(built.root)
    rows = CostModel(study, variant(study, 3), [NEEDLE], ["talks"]).dry_run(None, None)
    items = len(plan_trials(study, NEEDLE, "talks"))
    assert [row["requests"] for row in rows] == [3 * items, 2 * items, 4 * items]


@pytest.mark.parametrize(
    ("more", "model", "cause"),
    [
        ("temperature = 0", "m", "raise the temperature"),
        ("options.seed = 7", "m", "remove it from"),
        ("options.generationConfig.seed = 7", "m", "remove it from"),
        ("", "rapidocr", "only hosted and local"),
    ],
)
def test_repeats_that_would_be_copies_are_refused(built, cast, more, model, cause):
    cast.add(built, "m", more=more)
    with pytest.raises(ReeltextError, match=cause):
        variant(built, 3, model)


@pytest.mark.parametrize("more", ["", "temperature = 0.7"])
def test_a_sweep_over_seeds_that_changes_no_request_names_repeats(built, cast, more):
    cast.add(built, "m", more=more)
    with pytest.raises(ReeltextError, match="--repeats 3"):
        variant(built, seed=[1, 2, 3])


def test_a_sweep_over_seeds_that_moves_the_windows_is_allowed(built, cast, monkeypatch):
    def windows(_question, _video, settings):
        return {1: range(settings.seed, settings.seed + 2)}

    monkeypatch.setattr("reeltext.tasks.built_in.needle._windows", windows)
    cast.add(built, "m")
    assert len(variant(built, tasks=["needle", "grounding"], seed=[1, 2])) == 2
    with pytest.raises(ReeltextError, match="--repeats 2"):
        variant(built, tasks=["needle", "grounding"], seed=[1, 2], temperature=[1.0])


def test_a_model_that_takes_no_temperature_gets_none_and_keeps_its_first_run():
    once, thrice = (
        HostedSpec(provider="gemini", model="gemini-3-flash", repeats=n) for n in (1, 3)
    )
    assert temperature(thrice) is None
    assert fingerprint(thrice) == fingerprint(once)


def test_a_file_s_replicates_count_as_one_item_each():
    rows = [
        {"id": item, "video": item, "replicate": run, "answer": "B12", "prediction": reply}
        for item in "abcd"
        for run, reply in enumerate(["B12", "C9"])
    ]
    (row,) = api.score(pl.DataFrame(rows), "needle").filter(metric="accuracy").to_dicts()
    assert (row["n"], row["repeats"], row["value"]) == (4, 2, 0.5)
