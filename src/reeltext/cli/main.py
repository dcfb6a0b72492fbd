"""The `reeltext` command."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from reeltext.cli import (
    cache,
    comparison,
    exchange,
    finding,
    inspection,
    instructions,
    operation,
    review,
    standalone,
    study,
    tuning,
)
from reeltext.cli.failures import run_and_exit

app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)

for command in (
    study.demo,
    study.run,
    study.init,
    study.add,
    study.build,
    study.evaluate,
    study.report,
    comparison.compare,
    finding.search,
    finding.ask,
    review.review,
    review.answer,
    instructions.instructions,
    tuning.train,
    tuning.ablate,
    exchange.import_,
    standalone.read,
    standalone.score,
    inspection.status,
    inspection.models,
    inspection.doctor,
    cache.cache,
    operation.check,
    operation.ui,
    operation.daemon,
    operation.worker,
):
    app.command(command.__name__.rstrip("_"))(command)
exchange.export.command("llama-factory")(instructions.export_llama_factory)
app.add_typer(exchange.export, name="export")
exchange.export.command("model")(tuning.export_model)


@app.callback()
def reeltext(
    root: Annotated[
        Path | None, typer.Option("--study", metavar="DIR", help="The study's folder.")
    ] = None,
) -> None:
    """Turn videos into a benchmark of on-screen text, and score models on it."""
    if root:
        os.environ["REELTEXT_STUDY"] = str(root)


def set_library_defaults() -> None:
    """Sets the environment variables that libraries read when they are first imported."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    # Threads that spin while they wait starve one another on a busy machine.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")


def main() -> None:
    set_library_defaults()
    run_and_exit(app, sys.argv[1:] or ["--help"])
