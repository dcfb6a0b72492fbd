"""Commands that build the instruction sets, and send them out."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from reeltext.cli.exchange import Folder
from reeltext.cli.options import DEFAULT_STUDY, AsJson, StudyDir

if TYPE_CHECKING:
    from reeltext.study.folder import StudyFolder


def instructions(
    show: Annotated[
        int,
        typer.Option(metavar="N", min=0, help="Print N examples of each set, not the counts."),
    ] = 0,
    study: StudyDir = DEFAULT_STUDY,
    as_json: AsJson = False,
) -> None:
    """Build the four instruction sets from the training videos, mix them, and count them."""
    from dataclasses import asdict

    from reeltext.cli.output import print_json, print_rows
    from reeltext.training.instructions.example import STAGES
    from reeltext.training.instructions.sets import count_sets, training_examples
    from reeltext.training.instructions.transcript import transcript

    opened = _built(study)
    examples = dict(training_examples(opened))
    shown = [one for name in STAGES for one in [e for e in examples if e.set_name == name][:show]]
    if not show:
        print_rows(count_sets(opened), as_json=as_json)
    elif as_json:
        print_json([asdict(example) for example in shown])
    else:
        print("\n\n".join(transcript(example, examples[example]) for example in shown))


def export_llama_factory(
    folder: Folder,
    _single_turn: Annotated[bool, typer.Option("--single-turn", hidden=True)] = False,
    study: StudyDir = DEFAULT_STUDY,
    as_json: AsJson = False,
) -> None:
    """The instruction set in LLaMA-Factory's format, a dataset for each stage."""
    from reeltext.cli.output import print_record
    from reeltext.formats.llama_factory import export_instructions

    counts = export_instructions(_built(study), folder)
    print_record(counts, as_json=as_json)


def _built(root: Path) -> "StudyFolder":
    """The study, with its instruction set brought up to date."""
    from reeltext.study.folder import StudyFolder
    from reeltext.workflows.pipeline import Pipeline

    study = StudyFolder(root)
    Pipeline(study).build_instructions()
    return study
