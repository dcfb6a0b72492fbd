"""Commands that keep a study running, and check it."""

from pathlib import Path
from typing import Annotated

import typer

from reeltext.cli.options import DEFAULT_STUDY, AsJson, StudyDir
from reeltext.errors import ReeltextError

_QUEUES = ("cpu", "gpu", "api")
_PROBLEMS_SHOWN = 5


def check(
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Write JUnit XML.")] = None,
    pin: Annotated[
        bool, typer.Option("--pin", help="First keep today's scores as the baseline.")
    ] = False,
    study: StudyDir = DEFAULT_STUDY,
    as_json: AsJson = False,
) -> None:
    """Run the asset checks on the tables as they stand, and fail if one does."""
    from dataclasses import asdict

    from reeltext.checks import scores as score_checks
    from reeltext.checks.audit import audit
    from reeltext.cli.output import print_json, print_rows
    from reeltext.formats.junit import write_junit
    from reeltext.progress import say
    from reeltext.study.folder import StudyFolder

    if pin:
        say(f"Pinned the scores of {', '.join(score_checks.pin(StudyFolder(study)))}.")
    verdicts = audit(StudyFolder(study))
    if junit:
        write_junit(verdicts, junit)
    if as_json:
        print_json([asdict(verdict) for verdict in verdicts])
    else:
        flagged = [verdict for verdict in verdicts if verdict.state != "passed"]
        print_rows(
            [asdict(v) | {"problems": "\n".join(v.problems[:_PROBLEMS_SHOWN])} for v in flagged]
        )
        print(f"{len(verdicts) - len(flagged)} of {len(verdicts)} checks passed.")
    if failed := dict.fromkeys(v.check for v in verdicts if v.state == "failed"):
        raise ReeltextError(f"These checks failed: {', '.join(failed)}. --json lists every cause.")


def ui(port: int = 3000, study: StudyDir = DEFAULT_STUDY) -> None:
    """Open Dagster's UI on the study, and keep the study current while it is open."""
    from reeltext.study.folder import StudyFolder
    from reeltext.workflows.services import become_ui

    become_ui(StudyFolder(study), port)


def daemon(study: StudyDir = DEFAULT_STUDY) -> None:
    """Keep the study current as videos and models arrive, with no UI."""
    from reeltext.study.folder import StudyFolder
    from reeltext.workflows.services import become_daemon

    become_daemon(StudyFolder(study))


def worker(
    queues: Annotated[
        list[str] | None,
        typer.Option("--queue", "-q", help="cpu, gpu or api; by default all. May be repeated."),
    ] = None,
    device: Annotated[
        str | None, typer.Option(help="A GPU's number, or cpu. By default 0 for the gpu queue.")
    ] = None,
    study: StudyDir = DEFAULT_STUDY,
) -> None:
    """Do the daemon's runs on this machine, one at a time."""
    from reeltext.evaluation.choices import among
    from reeltext.study.folder import StudyFolder
    from reeltext.workflows.services import work

    chosen = among("queue", queues, list(_QUEUES))
    work(StudyFolder(study), chosen, device or ("0" if "gpu" in chosen else "cpu"))
