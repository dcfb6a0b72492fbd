from dataclasses import replace
from itertools import cycle
from xml.etree import ElementTree

import dagster as dg
import polars as pl
import pytest

import reeltext as api
from reeltext.checks.audit import CHECKS
from reeltext.errors import ReeltextError
from reeltext.models.protocol import Answer
from reeltext.study.tables import KEY_FRAMES, QUESTIONS, VIDEOS
from reeltext.workflows.definitions import definitions
from reeltext.workflows.home import open_instance
from tests.support.scripted import Scripted
from tests.support.studies import configure, oracle, reeltext

NEEDLE = 'tasks = ["needle"]'


def failures(study):
    rows = api.Study(study.root).check().filter(state="failed")
    return {
        check: " ".join(problems) for check, problems in rows.select("check", "problems").rows()
    }


def test_the_ui_has_the_very_checks_that_the_command_runs():
    shown = definitions.resolve_asset_graph().asset_check_keys
    assert {(key.asset_key.to_user_string(), key.name) for key in shown} == {
        (asset, check.__name__) for asset, own in CHECKS.items() for check in own
    }


def test_faults_in_the_benchmark_are_each_found(built):
    assert failures(built) == {}
    first, second, *_ = built.read(QUESTIONS, domain="talks")
    planted = [replace(first, time=99.0), replace(second, question=f"Is it {second.answers[0]}?")]
    built.write(QUESTIONS, planted, domain="talks")
    tested, other = built.read(VIDEOS, domain="sports")
    leaked = replace(other, split="train", source_hash=tested.source_hash)
    built.write(VIDEOS, [tested, leaked], domain="sports")
    pl.DataFrame({"time": ["1"]}).write_parquet(built.table_file(KEY_FRAMES, domain="talks"))
    built.table_file(KEY_FRAMES, domain="sports").write_bytes(b"PAR1")
    found = failures(built)
    assert (found["evidence_inside_video"], found["answer_not_in_question"]) == (
        first.id,
        second.id,
    )
    assert leaked.video_id in found["no_train_test_overlap"]
    for words in ("sports/data.parquet is damaged", "video_id is missing", "time is String"):
        assert words in found["schemas_hold"]


@pytest.mark.slow
def test_faults_in_the_scores_fail_the_command_its_junit_file_and_the_ui(built, cast, tmp_path):
    outcomes = cycle([Answer("error", detail="<b>\x1b"), Answer("refused")])
    cast.add(built, "shaky", Scripted(lambda *_: next(outcomes)), NEEDLE)
    cast.add(built, "vague", Scripted(lambda *_: "soon"), 'tasks = ["grounding"]')
    reeltext(built, "evaluate")
    cast.add(built, "late", more=NEEDLE)
    with pytest.raises(ReeltextError, match="enough_coverage, few_unparsed, few_refusals"):
        reeltext(built, "check", "--junit", junit := tmp_path / "checks.xml")
    suite = ElementTree.parse(junit).find("testsuite")
    said = {case.get("name"): "".join(case.itertext()) for case in suite if len(case)}
    assert (suite.get("failures"), suite.get("skipped")) == ("3", "1")
    assert "late, needle: 0 of" in said["enough_coverage"]
    assert "shaky, needle" in said["enough_coverage"]
    assert said["few_unparsed"] == "vague, grounding: 100.0% unparsed"
    assert "<b>" in said["no_errors[talks|shaky]"]
    key = dg.AssetCheckKey(dg.AssetKey("leaderboard"), "few_refusals")
    assert not open_instance(built).get_latest_asset_check_evaluation_record(key).evaluation.passed
    configure(built, checks={"min_coverage": 0, "max_unparsed_rate": 1, "max_refusal_rate": 1})
    assert "checks passed" in reeltext(built, "check")


@pytest.mark.slow
def test_only_a_real_drop_from_the_baseline_fails(built, cast):
    right, unlucky = oracle(built).script, built.read(QUESTIONS)[0].question
    with pytest.raises(ReeltextError, match="no scores to pin"):
        reeltext(built, "check", "--pin")
    cast.add(built, "a", oracle(built), NEEDLE)
    cast.add(built, "b", oracle(built), NEEDLE)
    reeltext(built, "evaluate")
    reeltext(built, "check", "--pin")
    changed = f"{NEEDLE}\ntemperature = 1"
    cast.add(built, "a", Scripted(lambda q, t: "?" if unlucky in q else right(q, t)), changed)
    cast.add(built, "b", Scripted(lambda *_: "?"), changed)
    reeltext(built, "evaluate")
    assert failures(built)["no_significant_drop"].startswith("b, needle: anls changed by -1.000")
    configure(built, checks={"baseline": "nobody"})
    assert failures(built) == {"no_significant_drop": "the baseline nobody has no scores"}
