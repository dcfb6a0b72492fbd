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
