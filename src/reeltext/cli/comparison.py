"""The command that sets two models side by side."""

from typing import Annotated

import typer

from reeltext.cli.options import DEFAULT_STUDY, AsJson, Domains, StudyDir, Tasks


def compare(
    a: Annotated[str, typer.Argument(metavar="A", help="A row of the leaderboard.")],
    b: Annotated[str, typer.Argument(metavar="B", help="The row to compare it with.")],
    tasks: Tasks = None,
    domains: Domains = None,
    study: StudyDir = DEFAULT_STUDY,
    as_json: AsJson = False,
) -> None:
    """Show A less B on the questions that both answered, and the questions that flipped."""
    from reeltext.cli.output import print_comparisons
    from reeltext.evaluation import comparison
    from reeltext.evaluation.choices import chosen_domains, chosen_tasks
    from reeltext.study.folder import StudyFolder

    opened = StudyFolder(study)
    found = comparison.compare(opened, a, b, chosen_tasks(tasks), chosen_domains(opened, domains))
    print_comparisons(found, as_json=as_json)
