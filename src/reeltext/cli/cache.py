"""The command that shows and prunes disk use."""

from typing import Annotated

import typer

from reeltext.cli.options import DEFAULT_STUDY, AsJson, StudyDir
from reeltext.errors import ReeltextError


def cache(
    prune: Annotated[
        bool, typer.Option("--prune", help="Remove what no video or model of the study uses.")
    ] = False,
    kinds: Annotated[
        list[str] | None,
        typer.Option("--kind", help="Prune this kind instead, used or not. May be repeated."),
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would be pruned; remove nothing.")
    ] = False,
    study: StudyDir = DEFAULT_STUDY,
    as_json: AsJson = False,
) -> None:
    """Show disk use by kind, or prune it. Paid answers, reviews and imports always stay."""
    from dataclasses import asdict

    from rich.filesize import decimal

    from reeltext.admin.disk_use import KINDS, measure
    from reeltext.cli.output import print_json, print_rows
    from reeltext.progress import say
    from reeltext.study.folder import StudyFolder

    if (kinds or dry_run) and not prune:
        raise ReeltextError("--kind and --dry-run say how to prune. Add --prune.")
    named = (kinds or []) if prune else None
    uses, doubts = measure(StudyFolder(study), named, dry_run=dry_run)
    if as_json:
        print_json([asdict(use) for use in uses])
    else:
        measures = ("total", "unused", *["pruned"] * prune)
        print_rows(
            [
                {"kind": use.kind, "files": use.files}
                | {name: decimal(getattr(use, f"{name}_bytes")) for name in measures}
                | {"holds": KINDS[use.kind].holds}
                for use in uses
                if use.files
            ]
        )
    for doubt in doubts:
        say(doubt)
    if prune:
        freed = decimal(sum(use.pruned_bytes for use in uses))
        say(f"Would free {freed}." if dry_run else f"Freed {freed}.")
