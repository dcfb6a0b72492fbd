"""What Dagster's record of a run says: the same as the command line."""

import queue
import shutil
import socket

import dagster as dg
import pytest

from reeltext import progress
from reeltext.assets.graph import STEPS
from reeltext.errors import ReeltextError
from reeltext.ingest import videos
from reeltext.models.protocol import Answer
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import domains
from reeltext.tasks.catalog import TASKS
from reeltext.workflows.definitions import definitions
from reeltext.workflows.home import open_instance
from reeltext.workflows.pipeline import Pipeline
from tests.support.scripted import Scripted
from tests.support.studies import configure, oracle, overall, reeltext


def launch(study, job, partition=None, assets=None, ops=None):
    """As the UI does. Returns the result and the run's messages."""
    instance = open_instance(study)
    config = {"resources": {"store": {"config": {"root": str(study.root)}}}, "ops": ops or {}}
    result = definitions.resolve_job_def(job).execute_in_process(
        config,
        instance,
        partition,
        raise_on_error=False,
        asset_selection=assets and [*map(dg.AssetKey, assets)],
    )
    return result, "\n".join(event.user_message for event in instance.all_logs(result.run_id))


def checks_of(result):
    return {each.check_name: each for each in result.get_asset_check_evaluations()}


def test_the_graph_has_the_sources_and_a_path_from_all_that_a_step_reads():
    graph = definitions.resolve_asset_graph()

    def above(name):
        parents = {key.to_user_string() for key in graph.get(dg.AssetKey(name)).parent_keys}
        return parents.union(*map(above, parents))

    assert {"reviews", "imports", "manifest", "text_spans"} < above("questions")
    assert {"model_files", "questions", "baselines"} < above("leaderboard")
    for step in STEPS.values():
        written = {t.name for name in above(step.name) & STEPS.keys() for t in STEPS[name].writes}
        assert {table.name for table in step.tables_read} <= written
    described = [*definitions.jobs, *definitions.schedules, *definitions.sensors]
    assert all(each.description for each in described)
    assert {each.cron_schedule for each in definitions.schedules} == {"0 * * * *"}


@pytest.mark.slow
def test_the_log_has_messages_progress_and_why_nothing_ran(built, monkeypatch):
    def probe_until_reported(*arguments):
        with progress.relaying((lines := queue.Queue()).put):
            lines.get(timeout=60)
        return prepared(*arguments)

    prepared = videos._prepared
    monkeypatch.setattr(videos, "_prepared", probe_until_reported)
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_LINES", 0.2)
    launch(built, "build", "talks", ["videos"])
    assert "Nothing ran" in launch(built, "build", "talks", ["videos"])[1]
    _, log = launch(built, "build", "talks", ["videos"], {"videos": {"config": {"force": True}}})
    assert "Probing the videos of talks: 1 of 2 (50%)" in log


def test_a_video_with_no_questions_is_named_by_a_check(built):
    built.write(STEPS["draft_questions"].writes[0], [], domain="talks")
    result, _log = launch(built, "build", "talks", ["questions"])
    check = checks_of(result)["every_video_has_questions"]
    assert not check.passed
    assert "talk1" in check.metadata["first"].value[0]


def test_instruct_refuses_as_the_command_does(built):
    result, log = launch(built, "instruct")
    assert not result.success
    assert "No video is in the train split" in log


@pytest.mark.slow
def test_the_results_are_ranked_and_linked_and_a_damaged_table_is_named(built, cast):
    cast.add(built, "a-guesser")
    cast.add(built, "oracle", oracle(built))
    reeltext(built, "evaluate", "--task", "needle", "--domain", "talks")
    assert {run.job_name for run in open_instance(built).get_runs()} == {
        "build",
        "evaluate",
        "publish",
    }
    result, _log = launch(built, "publish")
    (board,) = result.asset_materializations_for_node("leaderboard")
    rows = [row for row in board.metadata["ranking"].md_str.splitlines() if row.startswith("|")]
    assert "\n".join(rows).index("oracle") < "\n".join(rows).index("guesser")
    (report,) = result.asset_materializations_for_node("report")
    assert report.metadata["open the report"].url.startswith("http://127.0.0.1:")
    assert not checks_of(result)["no_significant_drop"].passed
    built.table_file(TASKS["needle"].scores, domain="talks", model="oracle").write_bytes(b"PAR1")
    result, _log = launch(built, "publish")
    assert not result.success
    (problem,) = checks_of(result)["schemas_hold"].metadata["first"].value
    assert "model=oracle/data.parquet is damaged" in problem


def test_a_partition_added_by_hand_says_how_to_add_videos_and_that_works(built):
    open_instance(built).add_dynamic_partitions("domain", ["news"])
    result, log = launch(built, "build", "news", ["videos"])
    assert not result.success
    assert "launch the job `add_videos`" in log
    video = shutil.copy(built.root / "videos" / "talks" / "talk1.mp4", built.root / "new.mp4")
    config = {"add_to_manifest": {"config": {"sources": [str(video)], "domain": "news"}}}
    assert launch(built, "add_videos", ops=config)[0].success
    assert "news" in domains(built)
    rows = built.manifest_file.read_text().splitlines(keepends=True)
    built.manifest_file.write_text("".join(rows[:-1]))
    assert "news" not in open_instance(built).get_dynamic_partitions("domain")


@pytest.mark.slow
def test_a_judge_whose_every_request_fails_fails_the_run_once_the_scores_are_written(built, cast):
    configure(built, judge="judge")
    cast.add(built, "judge", Scripted(lambda *_: Answer("error", detail="HTTP 503")), "tasks = []")
    cast.add(built, "m", more='tasks = ["dynamics"]')
    result, log = launch(built, "evaluate", "sports|m")
    assert not result.success
    assert "requests to judge failed: HTTP 503" in log
    assert built.frame(TASKS["dynamics"].scores, model="m").height


@pytest.mark.slow
def test_a_paid_judge_is_passed_over_with_a_note(built, cast):
    configure(built, judge="judge")
    judge = cast.add(built, "judge", Scripted(usd=1), "tasks = []")
    cast.add(built, "m", more='tasks = ["dynamics"]')
    result, _log = launch(built, "evaluate", "sports|m")
    (scores,) = result.asset_materializations_for_node("dynamics_scores")
    assert "judge costs money" in scores.metadata["to do"].value
    assert result.success
    assert not judge.asked


@pytest.mark.slow
def test_a_commands_sample_leaves_a_scored_models_row_whole(built, cast):
    cast.add(built, "m", oracle(built))
    reeltext(built, "evaluate", "--task", "needle")
    before = overall(built)["m"]
    reeltext(built, "evaluate", "--task", "needle", "--sample", 4, "--force")
    assert overall(built)["m"] == before


@pytest.mark.slow
def test_force_redoes_a_current_build(built):
    def written():
        return built.table_file(STEPS["shots"].writes[0], domain="talks").stat().st_ino

    Pipeline(built).build(["talks"])
    before = written()
    Pipeline(built).build(["talks"])
    assert written() == before
    reeltext(built, "build", "--domain", "talks", "--force")
    assert written() != before


def test_a_study_whose_name_has_brackets_keeps_its_dagster_settings(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    study = StudyFolder.create(tmp_path / "study [v2]")
    assert not open_instance(study).telemetry_enabled
    assert (study.root / "dagster_home" / "history").is_dir()


def test_the_ui_refuses_a_busy_port(built):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(ReeltextError, match="use"):
        reeltext(built, "ui", "--port", taken.getsockname()[1])
