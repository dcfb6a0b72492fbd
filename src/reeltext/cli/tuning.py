"""Commands that fine-tune a model, and test what each part of the method adds."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from reeltext.cli.exchange import Folder
from reeltext.cli.options import DEFAULT_STUDY, AsJson, StudyDir

if TYPE_CHECKING:
    from reeltext.training.finetune import Finetune
    from reeltext.workflows.pipeline import Pipeline

Name = Annotated[str, typer.Argument(metavar="[NAME]", help="The fine-tune, and then its model.")]
Base = Annotated[str | None, typer.Option("--model", "-m", help="The local model to tune.")]
Epochs = Annotated[int | None, typer.Option(min=1, help="Passes over each stage.")]
MaxSteps = Annotated[int | None, typer.Option(min=1, help="The most steps in all.")]
Seeds = Annotated[
    int | None, typer.Option(min=1, max=20, help="How many seeds to train with, and average.")
]
Batch = Annotated[int | None, typer.Option(min=1, help="Examples a step, over all processes.")]
Seed = Annotated[int | None, typer.Option(help="For the first weights, the order and the search.")]
Nupi = Annotated[
    int | None, typer.Option(min=0, help="Evaluations in the search for RoPE factors; 0 for none.")
]
Processes = Annotated[int, typer.Option(min=1, help="One for each GPU to train on.")]


def train(
    name: Name = "tuned",
    model: Base = None,
    epochs: Epochs = None,
    max_steps: MaxSteps = None,
    batch: Batch = None,
    it_rope: Annotated[
        Literal["even", "odd", "off"] | None,
        typer.Option(help="The frequencies that count frames."),
    ] = None,
    nupi: Nupi = None,
    seed: Seed = None,
    processes: Processes = 1,
    study: StudyDir = DEFAULT_STUDY,
    as_json: AsJson = False,
) -> None:
    """Tune a local model on the training videos, and register the result. Resumes if stopped."""
    from reeltext.cli.output import print_json, print_record, print_rows
    from reeltext.progress import say
    from reeltext.study.experiments import SCALING_LOSS, TRAINING_LOSS, VALIDATION_SCORES
    from reeltext.training.validation import verdicts

    chosen = {"model": model, "epochs": epochs, "batch": batch, "it_rope": it_rope, "seed": seed}
    finetune = _declared(study, name, chosen | {"max_steps": max_steps}, nupi)
    _ready(finetune).train(name, processes)
    steps = finetune.study.read(TRAINING_LOSS, finetune=name)
    losses = [row.loss for row in steps]
    validated = [(row.val_loss, row.step) for row in steps if row.val_loss is not None]
    val_loss, kept_step = min(validated, default=(None, len(steps)))
    scalings = [asdict(row) for row in finetune.study.read(SCALING_LOSS, finetune=name)]
    validation = [asdict(row) for row in finetune.study.read(VALIDATION_SCORES, finetune=name)]
    tenth = losses[-max(1, len(losses) // 10) :]
    record = {
        "model": name,
        "adapter": str(finetune.adapter),
        "steps": len(losses),
        "final_loss": sum(tenth) / len(tenth) if tenth else None,
        "kept_step": kept_step,
        "val_loss": val_loss,
    }
    if as_json:
        print_json(record | {"scalings": scalings, "validation": validation})
    else:
        print_record(record, as_json=False)
        print_rows(scalings)
    for sentence in verdicts(finetune):
        say(sentence)
    say(f"Next: `reeltext evaluate --model {finetune.settings.model} --model {name}`.")


def ablate(
    name: Name = "tuned",
    model: Base = None,
    epochs: Epochs = None,
    max_steps: MaxSteps = None,
    batch: Batch = None,
    nupi: Nupi = None,
    seed: Seed = None,
    seeds: Seeds = None,
    processes: Processes = 1,
    study: StudyDir = DEFAULT_STUDY,
    as_json: AsJson = False,
) -> None:
    """Train a fine-tune, and score it with and without IT-RoPE, the time prompt and NUPI."""
    from reeltext.cli.output import print_json, print_rows
    from reeltext.progress import say
    from reeltext.study.experiments import ABLATIONS, SCALING_LOSS
    from reeltext.training.ablation import twin_of, with_a_search, with_it_rope

    chosen = {"model": model, "epochs": epochs, "batch": batch, "seed": seed}
    chosen |= {"max_steps": max_steps, "ablation_seeds": seeds}
    finetune = with_it_rope(_declared(study, name, chosen, nupi))
    if nupi is None:
        finetune = with_a_search(finetune)
    pipeline, opened = _ready(finetune), finetune.study
    twin_of(finetune)  # What would stop the ablation stops it before any training.
    pipeline.ablate(name, processes)
    rows = opened.frame(ABLATIONS).filter(ablation=name)
    scalings = [asdict(row) for row in opened.read(SCALING_LOSS, finetune=name)]
    if as_json:
        print_json({"ablations": rows.to_dicts(), "scalings": scalings})
    else:
        print_rows(rows.drop("ablation", "model", "n_videos").to_dicts())
        print_rows(scalings)
    say(f"Report: {opened.report / 'index.html'}")


def export_model(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A fine-tune's model.")],
    folder: Folder,
    study: StudyDir = DEFAULT_STUDY,
    as_json: AsJson = False,
) -> None:
    """A fine-tune as a folder to publish, which `reeltext.load` runs with no study."""
    from reeltext.cli.output import print_record
    from reeltext.formats.model import export
    from reeltext.study.folder import StudyFolder

    base = export.export_model(StudyFolder(study), name, folder).base
    record = {"folder": str(folder), "base": base.model, "revision": base.revision}
    print_record(record, as_json=as_json)


def _declared(root: Path, name: str, chosen: dict[str, Any], nupi: int | None) -> "Finetune":
    from reeltext.study.folder import StudyFolder
    from reeltext.training.finetune import Finetune

    changes = {key: value for key, value in chosen.items() if value is not None}
    if nupi is not None:
        changes["nupi"] = {"evaluations": nupi}
    return Finetune.declare(StudyFolder(root), name, changes)


def _ready(finetune: "Finetune") -> "Pipeline":
    """A pipeline whose splits, questions and instruction set are up to date."""
    from reeltext.training.splits import settle_splits
    from reeltext.workflows.pipeline import Pipeline

    settle_splits(finetune.study)
    pipeline = Pipeline(finetune.study)
    pipeline.build_instructions()
    return pipeline
