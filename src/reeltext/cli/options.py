"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from reeltext.models import EXAMPLE_MODEL_NAME

DEFAULT_STUDY = Path("study")

StudyDir = Annotated[
    Path,
    typer.Option("--study", envvar="REELTEXT_STUDY", metavar="DIR", help="The study's folder."),
]
Domains = Annotated[
    list[str] | None, typer.Option("--domain", "-d", help="Only this domain. May be repeated.")
]
Models = Annotated[
    list[str] | None,
    typer.Option(
        "--model",
        "-m",
        help=f"A model's name, or one like {EXAMPLE_MODEL_NAME} or hf/ORG/NAME. May be repeated.",
    ),
]
BaseUrl = Annotated[
    str | None,
    typer.Option("--base-url", metavar="URL", help="The server of openai-compatible/NAME."),
]
Tasks = Annotated[
    list[str] | None,
    typer.Option("--task", "-t", help="Only this task. May be repeated."),
]
Tags = Annotated[
    list[str] | None,
    typer.Option(
        "--tag", help="Only items with this tag, such as origin:imported. May be repeated."
    ),
]
Sources = Annotated[
    list[str], typer.Argument(metavar="SOURCE...", help="Files, folders, URLs or a manifest.")
]
NewDomain = Annotated[str | None, typer.Option("--domain", "-d", help="The videos' domain.")]
NewSplit = Annotated[
    Literal["train", "val", "test"] | None, typer.Option("--split", help="The videos' split.")
]
PresetName = Annotated[
    Literal["quick", "full", "paper"] | None,
    typer.Option("--preset", help="For a new study; by default, quick."),
]
Devices = Annotated[
    str | None,
    typer.Option(metavar="0,1", help="Split the videos over these GPUs, or over cpu,cpu."),
]
Force = Annotated[
    bool,
    typer.Option("--force", help="Redo steps that are up to date. Nothing is paid for twice."),
]
Designer = Annotated[
    str | None,
    typer.Option(
        metavar="MODEL", help="A capable model to write the questions. It is saved in study.toml."
    ),
]
Checker = Annotated[
    str | None,
    typer.Option(metavar="MODEL", help="A second model to check them. By default, the designer."),
]
Rewrite = Annotated[
    bool,
    typer.Option(
        "--rewrite",
        help="Write new items in place of the stored ones, even if paid answers then go unused. "
        "Reviewed items stay.",
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
