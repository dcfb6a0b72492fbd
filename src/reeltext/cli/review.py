"""The review command."""

import getpass
from pathlib import Path
from typing import Annotated

import typer

from reeltext.cli.options import DEFAULT_STUDY, StudyDir
from reeltext.errors import ReeltextError


def review(
    reviewer: Annotated[str | None, typer.Option(help="Your name; by default your login.")] = None,
    port: Annotated[int | None, typer.Option(help="By default, the same one each time.")] = None,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser.")] = True,
    export_to: Annotated[
        Path | None, typer.Option("--export", metavar="CSV", help="Write a sheet to fill in.")
    ] = None,
    import_from: Annotated[
        Path | None, typer.Option("--import", metavar="CSV", help="Record a sheet's decisions.")
    ] = None,
    items: Annotated[str, typer.Option(help="The table that --export writes.")] = "questions",
    study: StudyDir = DEFAULT_STUDY,
) -> None:
    """Check questions and references, on a local page or in a spreadsheet."""
    from reeltext.progress import say
    from reeltext.review.forms import FORMS
    from reeltext.review.sheet import export_sheet, import_sheet
    from reeltext.study.folder import StudyFolder

    if export_to and import_from:
        raise ReeltextError("Give --export or --import, not both.")
    opened, name = StudyFolder(study), reviewer or getpass.getuser()
    if export_to:
        if items not in FORMS:
            raise ReeltextError(f"No items are named {items!r}. Choose from {', '.join(FORMS)}.")
        say(f"Wrote {export_sheet(opened, export_to, FORMS[items])} rows to {export_to}.")
        return
    if import_from:
        counts = import_sheet(opened, import_from, name)
        recorded = ", ".join(f"{count} {action}" for action, count in counts.items())
        say(f"Recorded: {recorded or 'nothing new'}.")
    else:
        from reeltext.web.review.server import serve

        serve(opened, name, port, open_browser=browser)
    say("Run `reeltext report` to rescore with these decisions.")
