"""Benchmarks. Each runs from cold caches and needs no study."""

from pathlib import Path
from typing import Annotated

import typer

from reeltext.cli.options import AsJson

app = typer.Typer(help="Measure speed, memory and reading quality.")


@app.command()
def build(
    videos: Annotated[Path, typer.Argument(help="A folder of videos.")],
    work: Annotated[Path | None, typer.Option(help="Keep the study in this new folder.")] = None,
    as_json: AsJson = False,
) -> None:
    """What a build with default settings costs, and what it gives."""
    from reeltext.bench.build import measure_build
    from reeltext.cli.output import print_record

    print_record(measure_build(videos, work), as_json=as_json)


@app.command()
def review(as_json: AsJson = False) -> None:
    """How soon the review page shows the next item, with 5,000 questions. Needs Chromium."""
    from reeltext.bench.review import measure_review
    from reeltext.cli.output import print_record

    print_record(measure_review(), as_json=as_json)


@app.command()
def report(
    questions: Annotated[int, typer.Option(min=50)] = 5000,
    models: Annotated[int, typer.Option(min=1)] = 10,
    as_json: AsJson = False,
) -> None:
    """How long a large study's report takes to write and to open. Needs Chromium."""
    from reeltext.bench.report import measure_report
    from reeltext.cli.output import print_record

    print_record(measure_report(questions, models), as_json=as_json)
