"""What a user does in `reeltext ui`, on one study and one real server that the tests share."""

import os
import re
import shutil
import signal
import threading

import dagster as dg
import polars as pl
import pytest

from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import domains
from reeltext.study.tables import QUESTIONS
from reeltext.tasks.catalog import TASKS
from tests.support.api_server import ApiServer, Fault
from tests.support.browser import browser, page  # noqa: F401
from tests.support.dagster_ui import Ui, reply_to_waiting
from tests.support.services import PATIENCE, dagster_ui, wait_until
from tests.support.studies import overall, reeltext

pytestmark = pytest.mark.slow
NEEDLE = {"tasks": ["needle"], "references": False}


@pytest.fixture(scope="module")
def running_ui(built_once, tmp_path_factory):
    study = StudyFolder(shutil.copytree(built_once, tmp_path_factory.mktemp("ui") / "study"))
    rows = study.manifest_file.read_text().splitlines(keepends=True)
    study.manifest_file.write_text("".join(row for row in rows if ",sports" not in row))
    study.models.mkdir(exist_ok=True)
    reeltext(study, "build")
    with dagster_ui(study) as address:
        yield Ui(study, address)


@pytest.fixture
def ui(running_ui):
    """The shared UI. A test's models leave the study with it."""
    yield running_ui
    for file in running_ui.study.models.glob("*.toml"):
        file.unlink()


@pytest.fixture
def server():
    with ApiServer(lambda _asked: "Club") as started:
        yield started


@pytest.fixture
def hung_server():
    """It answers nothing until its `wake` is set."""
    wake = threading.Event()
    with ApiServer(lambda _asked: wake.wait() and "Club") as started:
        started.wake = wake
        yield started
        wake.set()


def is_fully_scored(study, model):
    row = overall(study).get(model)
    return row and row.n == len(study.read(QUESTIONS, domain="talks"))


def test_materialize_all_skips_what_costs_money_or_lacks_a_split(ui, server):
    server.register(ui.study, "paid", prices={"input": 1, "output": 1}, **NEEDLE)
    wait_until(lambda: "paid" in ui.instance.get_dynamic_partitions("model"))
    name = ui.backfill()
    wait_until(lambda: ui.instance.get_backfill(name).backfill_end_timestamp)
    assert ui.instance.get_backfill(name).status.name == "COMPLETED_SUCCESS"
    assert not server.asked
    assert "paid costs money" in ui.metadata("needle_predictions")["skipped"]
    assert "No video is in the train split" in ui.metadata("instruction_set")["skipped"]

    paying = {"models": {"config": {"pay_for": ["paid"]}}}
    assert ui.launch("evaluate", "talks|paid", resources=paying).is_success
    everything = ui.study.frame(TASKS["needle"].scores, model="paid")["anls"]
    assert everything.count() == len(server.asked) > 4

    sample = {"needle_predictions": {"config": {"sample": 4}}}
    assert ui.launch("evaluate", "talks|paid", resources=paying, ops=sample).is_success
    assert ui.study.frame(TASKS["needle"].scores, model="paid")["anls"].count() == len(everything)


def test_a_killed_run_is_started_again(ui, hung_server):
    hung_server.register(ui.study, "killed", **NEEDLE)
    wait_until(lambda: hung_server.asked)
    (run,) = ui.runs("talks|killed")
    os.kill(ui.process_id(run), signal.SIGKILL)
    hung_server.wake.set()
    assert ui.ended(run.run_id).is_failure
    wait_until(lambda: is_fully_scored(ui.study, "killed"))


def test_terminating_a_run_does_not_wait_for_a_hung_server(ui, hung_server):
    hung_server.register(ui.study, "hung", timeout_seconds=3 * PATIENCE, **NEEDLE)
    wait_until(lambda: hung_server.asked)
    (run,) = ui.runs("talks|hung")
    ui.terminate(run)
    assert ui.ended(run.run_id).status == dg.DagsterRunStatus.CANCELED


def test_a_run_whose_every_request_failed_is_a_failure(ui):
    with ApiServer(lambda _asked: Fault("failing")) as failing:
        failing.register(ui.study, "down", retries=0, **NEEDLE)
        assert re.match(
            r"All \d+ requests to down failed: .*50", ui.failure(ui.first_run("talks|down"))
        )


def test_checks_and_partitions_follow_a_models_file_and_the_pinned_scores(ui, server):
    def coverage_is_green_after(run):
        latest = ui.instance.get_run_records(limit=1)[0]
        is_checked = latest.dagster_run.job_name == "check" and latest.dagster_run.is_success
        is_later = latest.storage_id > ui.instance.get_run_record_by_id(run.run_id).storage_id
        return is_checked and is_later and ui.checks()["enough_coverage"] == "SUCCEEDED"

    server.register(ui.study, "edited", **NEEDLE)
    assert ui.first_run("talks|edited").is_success
    server.register(ui.study, "edited", concurrency=2, **NEEDLE)
    wait_until(
        lambda: len(runs := ui.runs("talks|edited")) > 1 and coverage_is_green_after(runs[0])
    )

    with ApiServer(lambda _asked: Fault("failing")) as down:
        down.register(ui.study, "edited", model="other", retries=0, **NEEDLE)
        wait_until(lambda: "needle_scores" in ui.red_assets())
    server.register(ui.study, "edited", concurrency=2, **NEEDLE)
    wait_until(lambda: not ui.red_assets() and coverage_is_green_after(ui.runs("talks|edited")[0]))

    assert ui.checks()["no_significant_drop"] == "FAILED"  # Nothing is pinned.
    reeltext(ui.study, "check", "--pin")
    wait_until(lambda: set(ui.checks().values()) == {"SUCCEEDED"})


def test_a_folder_of_broken_videos_fails_with_the_cause_until_it_is_removed(ui, tmp_path):
    (folder := tmp_path / "cooking").mkdir()
    (folder / "soup.mp4").write_text("not a video")
    before = ui.study.manifest_file.read_text()
    config = {"add_to_manifest": {"config": {"sources": [str(folder)]}}}
    assert ui.launch("add_videos", ops=config).is_success
    assert domains(ui.study) == ["cooking", "talks"]
    assert re.match("No video of cooking is usable.*soup.mp4", ui.failure(ui.first_run("cooking")))
    wait_until(lambda: ui.checks()["all_readable"] == "FAILED")
    ui.study.manifest_file.write_text(before)
    wait_until(lambda: not ui.red_assets() and ui.checks()["all_readable"] == "SUCCEEDED")


def test_an_offline_model_waits_without_failing_and_goes_on_with_its_replies(ui, tmp_path):
    spec = 'provider = "offline"\nmodel = "far"\nreferences = false\ntasks = ["needle"]'
    (ui.study.models / "far.toml").write_text(spec)
    assert ui.first_run("talks|far").is_success
    assert "reeltext export requests" in ui.metadata("needle_predictions")["to do"]
    wait_until(lambda: ui.checks()["no_requests_waiting"] == "FAILED")
    reply_to_waiting(ui.study, tmp_path / "out", "Club")
    wait_until(lambda: is_fully_scored(ui.study, "far"))
    assert len(ui.runs("talks|far")) == 2


def test_the_pages_show_causes_and_questions_first_and_materialize(ui, server, page):  # noqa: F811
    page.set_default_timeout(PATIENCE * 1000)
    page.route(lambda url: not url.startswith(ui.address), lambda route: route.abort())
    server.register(ui.study, "m", **NEEDLE)
    (ui.study.models / "bare.toml").write_text('model = "x"')
    assert ui.first_run("talks|m").is_success
    wait_until(lambda: ui.checks()["models_load"] == "FAILED")
    assert ui.metadata("questions")["preview"].schema.columns[0].name == "question"

    page.goto(f"{ui.address}/assets/model_files?view=checks&checkDetail=models_load")
    page.get_by_text("bare.toml: the key 'provider' is missing").first.wait_for()
    page.goto(f"{ui.address}/asset-groups")
    for group in ("timeline", "items", "evaluation", "results"):
        page.get_by_text(group, exact=True).first.wait_for()

    file = ui.study.table_file(TASKS["needle"].scores, domain="talks", model="m")
    expected = pl.read_parquet(file)
    file.unlink()  # No sensor reacts to a lost table, so only the button can bring it back.
    page.goto(f"{ui.address}/assets/needle_scores?view=partitions&partition=talks%7Cm")
    page.get_by_role("button", name=re.compile("Materialize")).first.click()
    page.get_by_role("dialog").get_by_role("button", name=re.compile("Launch 1 run")).click()
    # The page's requests pass the route only while Playwright has control.
    wait_until(lambda: page.wait_for_timeout(100) or file.exists())
    assert pl.read_parquet(file).equals(expected)
    assert expected["anls"].count() > 0
