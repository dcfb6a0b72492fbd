"""The command that sets two models side by side."""

from typing import Annotated

import typer

from reeltext.cli.options import DEFAULT_STUDY, AsJson, Domains, StudyDir, Tags, Tasks


def compare(
    a: Annotated[str, typer.Argument(metavar="A", help="A row of the leaderboard.")],
    b: Annotated[str, typer.Argument(metavar="B", help="The row to compare it with.")],
    tasks: Tasks = None,
    domains: Domains = None,
    study: StudyDir = DEFAULT_STUDY,
    as_json: AsJson = False,
    tags: Tags = None,
) -> None:
    """Show A less B on the questions that both answered, and the questions that flipped."""
    from reeltext.cli.output import print_comparisons
    from reeltext.evaluation.choices import chosen_domains, chosen_tags, chosen_tasks
    from reeltext.evaluation.results import comparison
    from reeltext.study.folder import StudyFolder

    opened = StudyFolder(study)
    scope = chosen_tasks(tasks), chosen_domains(opened, domains), chosen_tags(opened, tags)
    found = comparison.compare(opened, a, b, *scope)
    print_comparisons(found, as_json=as_json)
