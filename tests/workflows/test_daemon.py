import shutil
import urllib.request

import dagster as dg
import pytest

from reeltext.checks.audit import audit
from reeltext.study.manifest import add_sources
from reeltext.study.tables import QUESTIONS
from reeltext.web.static_server import report_address
from reeltext.workflows.automation.runs import busy_goals
from reeltext.workflows.home import open_instance
from tests.support.api_server import KEY_VARIABLE, ApiServer, Fault
from tests.support.dagster_ui import Ui
from tests.support.services import dagster_ui, service, wait_until
from tests.support.studies import configure, overall, reeltext, render

pytestmark = pytest.mark.slow


def test_the_daemon_follows_models_videos_errors_and_a_backfill(built, monkeypatch):
    def flaky(_asked):
        return Fault("failing") if len(free.asked) == 1 else "Club"

    def covers_every_question():
        row = overall(built).get("free")
        return row and row.n == len(built.read(QUESTIONS)) > before

    monkeypatch.setenv(KEY_VARIABLE, "unused")
    configure(built, automation={"retry_minutes": 1})
    reeltext(built, "build")
    before, instance = len(built.read(QUESTIONS)), open_instance(built)
    with ApiServer(flaky) as free, ApiServer(str) as paid, dagster_ui(built) as address:
        name = Ui(built, address).backfill(["videos"], "sports")
        free.register(built, "free", tasks=["needle"], retries=0, concurrency=1, references=False)
        paid.register(built, "paid", "openai", prices={"input": 1, "output": 1})
        render(video := built.root / "videos" / "talks" / "new.mp4", 9)
        add_sources(built, [str(video)], "talks")
        wait_until(covers_every_question)
        finished = dg.RunsFilter(
            tags={"dagster/backfill": name}, statuses=[dg.DagsterRunStatus.SUCCESS]
        )
        filled = wait_until(lambda: instance.get_runs(finished))
        wait_until((built.report / "index.html").exists)
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(report_address(built.report)) as page:
            assert b"reeltext" in page.read()
    assert [run.tags["dagster/partition"] for run in filled] == ["sports"]
    assert len(free.asked) == len(built.read(QUESTIONS)) + 1
    assert not paid.asked


def test_a_models_file_is_broken_mended_and_copied_with_no_command(built):
    def check(asset, name):
        key = dg.AssetCheckKey(dg.AssetKey(asset), name)
        record = instance.get_latest_asset_check_evaluation_record(key)
        return record and record.evaluation

    def ends_with(models, *, passed):
        checks = check("model_files", "models_load"), check("leaderboard", "enough_coverage")
        return (
            all(getattr(each, "passed", None) is passed for each in checks)
            and set(overall(built)) == models
            and not busy_goals(instance)
        )

    rows = built.manifest_file.read_text().splitlines(keepends=True)
    built.manifest_file.write_text("".join(row for row in rows if ",sports" not in row))
    reeltext(built, "build")
    with ApiServer(lambda _asked: "Club") as server:
        server.register(built, "m", tasks=["needle"], references=False)
        reeltext(built, "evaluate")
        file, instance, before = built.models / "m.toml", open_instance(built), overall(built)["m"]
        whole = file.read_text()
        file.write_text(f"colour = 1\n{whole}")
        with service(built, "daemon") as daemon:
            wait_until(lambda: ends_with(set(), passed=False), daemon)
            assert "colour" in check("model_files", "models_load").metadata["first"].value[0]
            file.write_text(whole)
            wait_until(lambda: ends_with({"m"}, passed=True), daemon)
            assert overall(built)["m"] == before
            shutil.copy(file, built.models / "twin.toml")
            wait_until(lambda: ends_with({"m", "twin"}, passed=True), daemon)
    assert len(server.asked) == before.n
    assert not [verdict for verdict in audit(built) if verdict.state == "failed"]
