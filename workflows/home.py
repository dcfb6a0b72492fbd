"""A study's own Dagster instance, which the command line, the UI and the workers share."""

import glob
from contextlib import suppress
from pathlib import Path
from typing import Any

import dagster as dg
import yaml
from filelock import FileLock

from reeltext.errors import ReeltextError
from reeltext.files import content_key, write_text
from reeltext.study.folder import StudyFolder
from reeltext.study.sections.operation import ServiceSettings
from reeltext.study.settings import overlay
from reeltext.workflows.partitions import sync_partitions

_HERE = Path(__file__).parent
_HEADER = "# Written from study.toml. Put settings of your own in dagster.local.yaml.\n"


def dagster_home(study: StudyFolder) -> Path:
    """The study's DAGSTER_HOME, with its settings files brought up to date."""
    home = study.root / "dagster_home"
    config = overlay(_read_yaml(_HERE / "dagster.yaml"), _config_for(study.settings.services))
    files = {
        "dagster.yaml": _HEADER
        + yaml.safe_dump(overlay(config, _read_yaml(home / "dagster.local.yaml"))),
        "workspace.yaml": (_HERE / "workspace.yaml").read_text(),
    }
    for name, text in files.items():
        if not (home / name).exists() or (home / name).read_bytes() != text.encode():
            write_text(home / name, text)
    return _without_wildcards(home)


def _without_wildcards(home: Path) -> Path:
    """The folder, or a link to it if its path looks like a glob, as `study [v2]/` does.

    Dagster reads its home as a pattern, and would find no settings there.
    """
    if glob.escape(str(home)) == str(home):
        return home
    link = Path.home() / ".cache" / "reeltext" / "homes" / content_key(str(home))
    link.parent.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        link.symlink_to(home)
    return link


def open_instance(study: StudyFolder) -> dg.DagsterInstance:
    """The study's Dagster instance, with its partitions matching the study."""
    _require_services(study.settings.services)
    home = dagster_home(study)
    # The first use creates databases, which two commands must not do at once.
    with FileLock(home / ".lock"):
        instance = dg.DagsterInstance.from_config(str(home))
        with suppress(ReeltextError):  # The UI opens on a bad manifest, and shows the cause.
            sync_partitions(study, instance)
    return instance


def celery_config(services: ServiceSettings) -> dict[str, Any]:
    """The Celery settings that the launcher and the workers share."""
    return {
        # The broker keeps a run until it has ended, so one that a dead worker took is not lost.
        "task_acks_late": True,
        "worker_prefetch_multiplier": 1,
        "broker_transport_options": {"visibility_timeout": services.broker_timeout_seconds},
    }


def _config_for(services: ServiceSettings) -> dict[str, Any]:
    config: dict[str, Any] = {}
    if services.postgres:
        url = f"postgresql+psycopg2://{services.postgres.partition('://')[2]}"
        config["storage"] = {"postgres": {"postgres_url": url}}
    if services.redis:
        launcher = {"broker": services.redis, "backend": services.redis, "default_queue": "gpu"}
        config |= {
            "run_launcher": {
                "module": "dagster_celery.launcher",
                "class": "CeleryRunLauncher",
                "config": launcher | {"config_source": celery_config(services)},
            },
            "concurrency": {"runs": {"max_concurrent_runs": -1}},
            # With this on, a worker that is offered a run already under way leaves it alone.
            # A run may wait for a free worker for any length of time.
            "run_monitoring": {"enabled": True, "start_timeout_seconds": 0},
        }
    return config


def _require_services(services: ServiceSettings) -> None:
    """Raise if PostgreSQL is out of reach. Dagster would wait 30 s, and give a traceback."""
    if not services.postgres:
        return
    try:
        import psycopg2

        if services.redis:
            import dagster_celery  # noqa: F401
    except ImportError as error:
        extra = "celery" if services.redis else "postgres"
        raise ReeltextError(f"{error}. Install reeltext with its [{extra}] extra.") from error
    try:
        psycopg2.connect(services.postgres, connect_timeout=10).close()
    except psycopg2.Error as error:
        cause = str(error).partition("\n")[0]
        raise ReeltextError(
            f"PostgreSQL: {cause}. Check services.postgres in study.toml."
        ) from error


def _read_yaml(file: Path) -> dict[str, Any]:
    try:
        return dict(yaml.safe_load(file.read_bytes()) or {}) if file.exists() else {}
    except (yaml.YAMLError, TypeError, ValueError) as error:
        raise ReeltextError(f"{file} is not a YAML mapping. Correct the file.") from error
