"""What the sensors and schedules decide. `test_daemon.py` has the real daemon act on it."""

from datetime import UTC, datetime

import dagster as dg
import pytest

from reeltext.assets import results
from reeltext.errors import ReeltextError
from reeltext.models.protocol import Answer
from reeltext.resources.study import StudyStore
from reeltext.study.folder import StudyFolder
from reeltext.tasks.catalog import TASKS
from reeltext.workflows.automation import runs, triggers
from reeltext.workflows.automation.goals import GOAL, QUEUE, queue_for
from reeltext.workflows.definitions import definitions
from reeltext.workflows.home import open_instance
from tests.support.dagster_ui import reply_to_waiting
from tests.support.scripted import Scripted
from tests.support.studies import configure, oracle, overall, reeltext, render

pytestmark = pytest.mark.slow

SENSORS = (triggers.manifest_sensor, triggers.model_sensor, triggers.results_sensor)
NEEDLE = 'tasks = ["needle"]'


class Daemon:
    """Evaluates the triggers and does their runs, in this process."""

    def __init__(self, study):
        self.study, self.instance, self.cursors = study, open_instance(study), {}
        self.checks, self.why = {}, None
        self.shared = {"resources": {"store": self.store}}

    @property
    def store(self):
        return StudyStore(root=str(self.study.root))

    def look(self, sensor):
        cursor = self.cursors.get(sensor.name)
        with dg.build_sensor_context(
            cursor=cursor,
            definitions=definitions,
            instance_ref=self.instance.get_ref(),
            **self.shared,
        ) as now:
            tick = sensor.evaluate_tick(now)
        self.cursors[sensor.name], self.why = tick.cursor, tick.skip_message
        self.checks |= {event.check_name: event for event in tick.asset_events}
        return tick.run_requests

    def on_schedule(self, minute=0, schedule=triggers.fill_evaluation_gaps):
        time = datetime(2030, 1, 1, 0, minute, tzinfo=UTC)
        repository = definitions.get_repository_def()
        with dg.build_schedule_context(
            self.instance, scheduled_execution_time=time, repository_def=repository, **self.shared
        ) as now:
            return self.do(schedule.evaluate_tick(now).run_requests)

    def do(self, requests):
        for request in requests:
            config = request.run_config
            store = {"store": {"config": {"root": str(self.study.root)}}}
            definitions.resolve_job_def(request.job_name or "publish").execute_in_process(
                config | {"resources": config.get("resources", {}) | store},
                self.instance,
                request.partition_key,
                raise_on_error=False,
                asset_selection=request.asset_selection,
                tags=request.tags,
            )
        return sorted(request.tags[GOAL] for request in requests)

    def settle(self):
        done = []
        while step := [name for sensor in SENSORS for name in self.do(self.look(sensor))]:
            done += step
        return done


@pytest.fixture
def daemon(built):
    reeltext(built, "build")  # The copy's files are new to the cache.
    return Daemon(built)


def test_each_change_is_acted_on_once_and_only_where_it_is(built, cast, daemon):
    cast.add(built, "m", oracle(built), NEEDLE)
    assert daemon.settle() == ["sports|m", "talks|m", "+results"]
    before = overall(built)["m"].n
    render(built.root / "videos" / "talks" / "new.mp4", 9)
    reeltext(built, "add", built.root / "videos" / "talks" / "new.mp4", "--domain", "talks")
    assert daemon.settle() == ["talks", "talks|m", "+results"]
    assert overall(built)["m"].n > before
    (built.models / "m.toml").unlink()
    assert daemon.settle() == ["+results"]
    assert not overall(built)


def test_errors_wait_for_the_schedule(built, cast, daemon):
    cast.add(built, "m", Scripted(lambda *_: Answer("error")), NEEDLE)
    assert daemon.do(daemon.look(triggers.model_sensor)) == ["sports|m", "talks|m"]
    cast["m"] = oracle(built)
    assert daemon.look(triggers.model_sensor) == []
    assert "left undone in sports|m, talks|m" in daemon.why
    assert daemon.on_schedule(minute=7) == []
    assert daemon.on_schedule() == ["sports|m", "talks|m"]
    assert daemon.settle() == ["+results"]
    assert overall(built)["m"].coverage == 1
    assert daemon.on_schedule() == daemon.look(triggers.model_sensor) == []
    assert daemon.why == "Nothing is due."


def test_money_is_spent_only_on_models_that_are_opted_in(built, cast, daemon):
    configure(built, judge="judge")
    paid = cast.add(built, "paid", Scripted(usd=1), NEEDLE)
    judge = cast.add(built, "judge", Scripted(lambda *_: '{"score": 8}', usd=1), "tasks = []")
    free = cast.add(built, "free", more='tasks = ["dynamics"]')
    daemon.do(daemon.look(triggers.model_sensor))
    assert free.asked
    assert not paid.asked
    assert not judge.asked
    configure(built, automation={"paid_models": ["paid", "judge"]})
    daemon.do(daemon.look(triggers.model_sensor))
    assert paid.asked
    assert judge.asked


@pytest.mark.parametrize("mistake", ["[automation]\nenabled = false", "colour = 1"])
def test_switched_off_or_misconfigured_it_starts_nothing(built, cast, daemon, mistake):
    cast.add(built, "m")
    built.settings_file.write_text(f"{built.settings_file.read_text()}\n{mistake}\n")
    assert daemon.settle() == []


def test_why_nothing_runs_is_said_by_the_sensor_and_by_a_check(built, cast, daemon):
    cast.add(built, "paid", Scripted(usd=1), NEEDLE)
    assert daemon.look(triggers.model_sensor) == []
    assert "paid costs money" in daemon.why
    assert not daemon.checks["automation_may_pay"].passed
    whole = built.manifest_file.read_text()
    for text, cause in ((f"{whole}a.mp4,talks,,,tset\n", "tset"), ("", "add_videos")):
        built.manifest_file.write_text(text) if text else built.manifest_file.unlink()
        assert daemon.look(triggers.manifest_sensor) == []
        assert cause in daemon.why
        assert cause in daemon.checks["lists_videos"].metadata["first"].value[0]
    built.manifest_file.write_text(whole)
    daemon.look(triggers.manifest_sensor)
    assert daemon.checks["lists_videos"].passed


def test_a_python_model_fails_alone_and_is_asked_again_after_each_edit(
    built, cast, daemon, tmp_path, monkeypatch
):
    def write(body):
        head = "from reeltext.models.custom import SimpleModel\nclass Mine(SimpleModel):\n"
        (tmp_path / "edited_model.py").write_text(f"{head}    def reply(self, *_): {body}\n")

    def asked():
        goals = daemon.do(daemon.look(triggers.model_sensor))
        replies = built.frame(TASKS["needle"].scores, model="mine")["reply"]
        return {goal.partition("|")[2] for goal in goals}, set(replies)

    monkeypatch.syspath_prepend(tmp_path)
    swap_in = f'provider = "python"\nmodel = "edited_model:Mine"\n{NEEDLE}'
    built.manifest_file.write_text(
        "".join(line for line in built.manifest_file.open() if ",sports" not in line)
    )
    cast.add(built, "other", more=NEEDLE)
    (built.models / "mine.toml").write_text(swap_in)
    write("return (")
    assert asked() == ({"mine", "other"}, set())
    assert built.frame(TASKS["needle"].scores, model="other").height
    assert "SyntaxError" in daemon.checks["models_load"].metadata["first"].value[0]
    for reply in ("one", "another"):
        write(f"return {reply!r}")
        assert asked() == ({"mine"}, {reply})
    assert daemon.checks["models_load"].passed


def test_a_failed_publish_is_tried_again_by_the_schedule(built, daemon, monkeypatch):
    def fail(_study):
        raise ReeltextError("no room")

    with monkeypatch.context() as patch:
        patch.setattr(results, "write_report", fail)
        assert daemon.settle() == ["+results"]
    assert daemon.on_schedule(schedule=triggers.fill_result_gaps) == ["+results"]
    assert (built.report / "index.html").exists()
    assert daemon.on_schedule(schedule=triggers.fill_result_gaps) == []


def test_a_run_whose_process_died_is_tried_again_but_not_for_ever(built, cast, daemon, monkeypatch):
    monkeypatch.setattr(runs, "_SECONDS_TO_TAKE_ITS_LOCK", 0)
    cast.add(built, "m", more=NEEDLE)
    job = definitions.resolve_job_def("publish")
    for _attempt in range(3):
        request, other = daemon.look(triggers.model_sensor)
        run = daemon.instance.create_run_for_job(
            job, tags=request.tags, status=dg.DagsterRunStatus.STARTED
        )
        with daemon.store.run_lock(run.run_id):
            runs.fail_dead_runs(daemon.store, daemon.instance)
            assert runs.busy_goals(daemon.instance) == {request.tags[GOAL]}
        runs.fail_dead_runs(daemon.store, daemon.instance)
    assert [left.tags for left in daemon.look(triggers.model_sensor)] == [other.tags]


def test_waiting_requests_start_no_run_until_replies_arrive(built, daemon, tmp_path):
    built.models.mkdir()
    (built.models / "far.toml").write_text(
        f'provider = "offline"\nmodel = "far"\nreferences = false\n{NEEDLE}'
    )
    assert daemon.settle() == ["sports|far", "talks|far", "+results"]
    assert daemon.on_schedule() == daemon.look(triggers.model_sensor) == []
    assert "reeltext export requests" in daemon.why
    assert not daemon.checks["no_requests_waiting"].passed
    reply_to_waiting(built, tmp_path / "out", "Club")
    assert daemon.settle() == ["sports|far", "talks|far", "+results"]
    assert overall(built)["far"].coverage == 1
    assert daemon.checks["no_requests_waiting"].passed


def test_the_checks_run_once_for_each_change_when_the_study_has_settled(built, daemon):
    def runs_started():
        return [len(daemon.look(triggers.checks_sensor)) for _tick in range(3)]

    assert runs_started() == [0, 1, 0]
    configure(built, checks={"min_coverage": 0.5})
    assert runs_started() == [0, 1, 0]


def test_each_kind_of_model_has_its_queue(built, cast, daemon):
    cast.add(built, "hosted", more=NEEDLE)
    assert {run.tags[QUEUE] for run in daemon.look(triggers.model_sensor)} == {"api"}
    valid = StudyFolder(built.root).registry.valid
    assert queue_for(valid(["rapidocr"])) == "cpu"
    assert queue_for(valid(["hosted", "smolvlm2-256m"])) == "gpu"


def test_a_command_on_one_domain_touches_no_others_items_or_answers(built, cast, daemon):
    def touched():
        files = built.tables.glob("*/domain=sports/**/*.parquet")
        own = (file for file in files if file.parent.name in {"domain=sports", "model=m"})
        return {
            file: file.stat().st_mtime_ns
            for file in own
            if "_scores" not in str(file.relative_to(built.tables))
        }

    model = cast.add(built, "m", more=NEEDLE)
    reeltext(built, "evaluate")
    configure(built, questions={"per_video": 2}, needle={"max_tokens": 7})
    before = touched()
    model.groups.clear()
    reeltext(built, "build", "--domain", "talks")
    reeltext(built, "evaluate", "--domain", "talks")
    assert touched() == before
    # Its answers were to other settings, so they no longer count.
    assert built.frame(TASKS["needle"].scores, domain="sports", model="m")["anls"].count() == 0
    talks = {video.key for video in built.usable_videos(domain="talks").values()}
    assert {group.prefix.video.key for group in model.groups} == talks
