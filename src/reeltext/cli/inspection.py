"""Commands that look and change nothing."""

from typing import Annotated

import typer

from reeltext.cli.options import DEFAULT_STUDY, AsJson, StudyDir
from reeltext.errors import ReeltextError


def status(study: StudyDir = DEFAULT_STUDY, as_json: AsJson = False) -> None:
    """Show what is done and what failed."""
    from reeltext.admin.status import study_status
    from reeltext.asking.waiting import WaitingRequests
    from reeltext.cli.output import print_json, print_rows
    from reeltext.study.folder import StudyFolder

    opened = StudyFolder(study)
    found = study_status(opened)
    if as_json:
        print_json(found)
        return
    for section in ("domains", "set_aside", "models"):
        if found[section]:
            print_rows(found[section])
            print()
    if changed := found["changed_since_build"]:
        print(f"Videos have changed in {', '.join(changed)}. Run `reeltext build`.")
    for problem in found["damaged_imports"]:
        print(problem)
    if notice := WaitingRequests(opened).notice():
        print(notice)
    print(f"Spent on hosted models: ${found['usd_spent']:.4f}")
    if attempts := found["unconfirmed_attempts"]:
        print(
            f"Of that, ${found['usd_unconfirmed']:.4f} is the most that {attempts} attempts may "
            "have cost. No reply told their cost: they timed out, were cut off, or are in flight."
        )


def models(study: StudyDir = DEFAULT_STUDY, as_json: AsJson = False) -> None:
    """List the registered and built-in models, their tasks, and what each lacks."""
    from reeltext.cli.output import print_rows
    from reeltext.models.registry import Registry
    from reeltext.study.migrations import bring_up_to_date

    if (study / "study.toml").exists():
        bring_up_to_date(study.resolve())
    print_rows(Registry(study / "models", study / "cache").describe(), as_json=as_json)


def doctor(
    verify: Annotated[
        str | None,
        typer.Option(metavar="MODEL", help="Check that packed answers equal plain generation."),
    ] = None,
    study: StudyDir = DEFAULT_STUDY,
    as_json: AsJson = False,
) -> None:
    """Check the environment, and the study if there is one."""
    from reeltext.admin import doctor
    from reeltext.cli.output import print_rows
    from reeltext.study.folder import StudyFolder

    if verify:
        from reeltext.models.registry import Registry

        findings = list(
            doctor.verify_model(Registry(study / "models", study / "cache").find(verify))
        )
    else:
        findings = list(doctor.examine_machine())
        if (study / "study.toml").exists():
            findings += doctor.examine_study(StudyFolder(study))
    print_rows([vars(finding) for finding in findings], as_json=as_json)
    if broken := [finding.check for finding in findings if finding.state == "broken"]:
        raise ReeltextError(
            f"These checks failed: {', '.join(broken)}. The table gives each cause."
        )
