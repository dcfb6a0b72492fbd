"""The commands for people: `review` checks items, and `answer` gives the human row."""

import getpass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from reeltext.cli.options import DEFAULT_STUDY, Domains, StudyDir, Tasks
from reeltext.errors import ReeltextError

if TYPE_CHECKING:
    from reeltext.web.review.server import PageServer

_Name = Annotated[str | None, typer.Option(help="Your name; by default your login.")]
_Port = Annotated[int | None, typer.Option(help="By default, the same one each time.")]
_Browser = Annotated[bool, typer.Option(help="Open the page in a browser.")]


def review(
    reviewer: _Name = None,
    port: _Port = None,
    browser: _Browser = True,
    double: Annotated[
        float | None,
        typer.Option(
            metavar="SHARE", help="From now on, give this share of the items to two reviewers."
        ),
    ] = None,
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
    from reeltext.review.agreement import agreements
    from reeltext.review.double import set_double_share
    from reeltext.review.forms import FORMS
    from reeltext.review.sheet import export_sheet, import_sheet
    from reeltext.study.folder import StudyFolder

    if export_to and import_from:
        raise ReeltextError("Give --export or --import, not both.")
    if items not in FORMS:
        raise ReeltextError(f"No items are named {items!r}. Choose from {', '.join(FORMS)}.")
    opened, name = StudyFolder(study), reviewer or getpass.getuser()
    if double is not None:
        set_double_share(opened, double)
    if export_to:
        count = export_sheet(opened, export_to, FORMS[items], (reviewer or "").strip())
        say(f"Wrote {count} rows to {export_to}.")
        return
    if import_from:
        counts = import_sheet(opened, import_from, name)
        recorded = ", ".join(f"{count} {action}" for action, count in counts.items())
        say(f"Recorded: {recorded or 'nothing new'}.")
    else:
        from reeltext.web.review.server import serve_review

        _until_interrupted(serve_review(opened, name, port), f"Reviewing as {name}", browser)
    for agreement in agreements(opened):
        say(f"{FORMS[agreement.table].title}: {agreement.sentence}")
    say("Run `reeltext report` to rescore with these decisions.")


def answer(
    name: _Name = None,
    task: Tasks = None,
    domain: Domains = None,
    sample: Annotated[
        int | None, typer.Option(help="Only this many items a task, as in `evaluate --sample`.")
    ] = None,
    port: _Port = None,
    browser: _Browser = True,
    study: StudyDir = DEFAULT_STUDY,
) -> None:
    """Answer the questions yourself, with the video, for the leaderboard's human row."""
    from reeltext.evaluation.questionnaire import Questionnaire
    from reeltext.progress import say
    from reeltext.study.folder import StudyFolder
    from reeltext.web.review.server import serve_questions
    from reeltext.workflows.pipeline import Pipeline

    opened, person = StudyFolder(study), name or getpass.getuser()
    Pipeline(opened).apply_reviews()
    questionnaire = Questionnaire(opened, person, task, domain, sample)
    _until_interrupted(serve_questions(questionnaire, port), f"Answering as {person}", browser)
    say("Run `reeltext report` to score these answers as the row `human`.")


def _until_interrupted(server: "PageServer", doing: str, browser: bool) -> None:
    from reeltext.progress import say

    say(f"{doing} at {server.url} (Ctrl-C to finish)")
    if browser:
        server.open_in_browser()
    server.wait()
