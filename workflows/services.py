"""The processes that stay running on a study: the UI, the daemon and the workers."""

import os
import socket
import sys
import sysconfig
from collections.abc import Sequence
from typing import NoReturn

from reeltext.errors import ReeltextError
from reeltext.steps.devices import occupying, visible_as
from reeltext.study.folder import StudyFolder
from reeltext.web.static_server import serve_beside
from reeltext.workflows.home import celery_config, dagster_home, open_instance


def become_ui(study: StudyFolder, port: int) -> NoReturn:
    """Replace this process with Dagster's webserver and daemon, and serve the report too."""
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except (OSError, OverflowError) as error:
        raise ReeltextError(
            f"Port {port} is in use, or not allowed. Give another --port."
        ) from error
    serve_beside(study.report)
    _become(study, "-m", "dagster", "dev", "--port", str(port))


def become_daemon(study: StudyFolder) -> NoReturn:
    """Replace this process with Dagster's daemon."""
    _become(study, f"{sysconfig.get_path('scripts')}/dagster-daemon", "run")


def work(study: StudyFolder, queues: Sequence[str], device: str) -> None:
    """Run a Celery worker. It takes one run at a time, and keeps its model loaded between runs."""
    services = study.settings.services
    if not services.redis:
        raise ReeltextError("A worker needs a broker. Set services.redis in study.toml.")
    (visible,) = visible_as([device])
    os.environ.update(_environment(study))

    from celery import Celery
    from dagster_celery.tasks import create_execute_job_task

    app = Celery("reeltext", broker=services.redis, backend=services.redis)
    app.conf.update(celery_config(services))
    create_execute_job_task(app)
    name = f"{'+'.join(queues)}-{os.getpid()}@{socket.gethostname()}"
    options = ["--queues", ",".join(queues), "--hostname", name, "--concurrency", "1"]
    with occupying(visible):
        app.worker_main(["worker", *options, "--without-mingle", "--loglevel", "INFO"])


def _become(study: StudyFolder, *command: str) -> NoReturn:
    """Replace this process, so that Ctrl-C reaches Dagster."""
    environment = os.environ | _environment(study)
    workspace = ["-w", str(dagster_home(study) / "workspace.yaml")]
    os.execve(sys.executable, [sys.executable, *command, *workspace], environment)


def _environment(study: StudyFolder) -> dict[str, str]:
    open_instance(study).dispose()
    return {"DAGSTER_HOME": str(dagster_home(study)), "REELTEXT_STUDY": str(study.root)}
