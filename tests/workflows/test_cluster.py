"""Real PostgreSQL, Redis, the daemon and workers, all on loopback."""

import time
from collections import Counter
from contextlib import ExitStack

import dagster as dg
import pytest

from reeltext.errors import ReeltextError
from reeltext.study.folder import StudyFolder
from reeltext.study.tables import QUESTIONS
from reeltext.workflows.automation.goals import QUEUE
from reeltext.workflows.home import open_instance
from tests.support.parrot import add_parrot
from tests.support.services import free_port, kill, postgres, redis, service, wait_until  # noqa: F401
from tests.support.studies import SETTINGS, configure, contents, overall, reeltext

pytestmark = pytest.mark.slow

BROKER_TIMEOUT = 2


def new_study(root, videos):
    root.mkdir()
    (root / "study.toml").write_text(SETTINGS)
    reeltext(root, "add", videos, "--domain", "talks")
    return StudyFolder(root)


def test_two_workers_give_the_tables_of_one_though_one_is_killed(built, tmp_path, postgres, redis):  # noqa: F811
    def is_published():
        busy = (run for run in instance.get_runs() if not run.is_finished)
        return overall(study).get("parrot") and not any(busy)

    alone, study = (new_study(tmp_path / name, built.root / "videos" / "talks") for name in "ab")
    add_parrot(alone)
    reeltext(alone, "build")
    reeltext(alone, "evaluate")

    services = {"postgres": postgres, "redis": redis, "broker_timeout_seconds": BROKER_TIMEOUT}
    configure(study, services=services)
    asked, instance = add_parrot(study), open_instance(study)
    (hold := study.root / "hold").touch()
    with ExitStack() as stack:
        daemon = stack.enter_context(service(study, "daemon"))
        doomed = stack.enter_context(service(study, "worker", "--device", "cpu"))
        wait_until(asked, daemon, doomed)
        time.sleep(BROKER_TIMEOUT)
        spare = stack.enter_context(
            service(study, "worker", "-q", "gpu", "-q", "cpu", "--device", "cpu")
        )
        wait_until(lambda: {note["group"] for note in asked()} == {doomed.pid, spare.pid}, spare)
        kill(doomed)
        hold.unlink()
        wait_until(is_published, daemon, spare)

    assert contents(study) == contents(alone)
    assert len(asked()) == len(study.read(QUESTIONS)) + 1
    runs = instance.get_runs()
    assert [run.job_name for run in runs if run.status == dg.DagsterRunStatus.FAILURE] == ["share"]
    assert Counter(run.tags[QUEUE] for run in runs if run.job_name == "share") == {
        "cpu": 2,
        "gpu": 3,
    }
    assert any(
        "Ignoring a" in event.message for run in runs for event in instance.all_logs(run.run_id)
    )
    assert not list(study.root.rglob("*.db"))


def test_a_database_that_is_down_is_named_at_once(built):
    configure(built, services={"postgres": f"postgresql://me@127.0.0.1:{free_port()}/none"})
    with pytest.raises(ReeltextError, match=r"refused.*services\.postgres"):
        reeltext(built, "report")


@pytest.mark.parametrize(
    ("services", "cause"),
    [
        ({"postgres": "postgresql://me:secret@db/x"}, "no password"),
        ({"postgres": "db.local"}, "starts with postgresql://"),
        ({"redis": "redis://broker"}, "needs postgres"),
    ],
)
def test_a_wrong_address_is_refused_without_being_shown(built, services, cause):
    configure(built, services=services)
    with pytest.raises(ReeltextError, match=cause) as refusal:
        reeltext(built, "report")
    assert "secret" not in str(refusal.value)
