"""Commands that bring data in and send it out."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from reeltext.cli import options
from reeltext.cli.options import DEFAULT_STUDY, AsJson, StudyDir
from reeltext.errors import ReeltextError
from reeltext.formats.importers import built_in

if TYPE_CHECKING:
    from collections.abc import Sequence

    from reeltext.formats.reading import Problem

_FORMATS = f"benchmark, lmms-eval, {', '.join(built_in())}, or one that a package adds."
Folder = Annotated[Path, typer.Argument(metavar="FOLDER", help="A new or empty folder.")]

export = typer.Typer(help="Write the benchmark for others to use.")


def import_(
    format_name: Annotated[str, typer.Argument(metavar="FORMAT", help=_FORMATS)],
    path: Annotated[Path, typer.Argument(metavar="PATH")],
    videos: Annotated[Path | None, typer.Option(help="The folder of its videos.")] = None,
    domain: options.NewDomain = None,
    split: options.NewSplit = None,
    model: Annotated[str, typer.Option(help="For lmms-eval: the name of its row.")] = "",
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Count the rows and list problems; store nothing.")
    ] = False,
    study: StudyDir = DEFAULT_STUDY,
    as_json: AsJson = False,
) -> None:
    """Import questions, references, a whole benchmark, or predictions made elsewhere."""
    if format_name == "lmms-eval":
        _import_predictions(path, model, dry_run, study, as_json)
        return
    from reeltext.admin.creation import create_study
    from reeltext.formats.importing import import_file
    from reeltext.progress import say

    opened = None if dry_run else create_study(study)
    found = import_file(format_name, path, opened, videos=videos, domain=domain, split=split)
    if opened and found.domains:
        from reeltext.workflows.pipeline import Pipeline

        Pipeline(opened).build(found.domains)
    for note in found.notes:
        say(note)
    counts = {name: getattr(found, name) for name in ("questions", "dynamics", "frames", "videos")}
    if found.tallies:
        counts = {"moments": found.moments, "videos": found.videos, **found.tallies}
    _conclude(counts, found.problems, as_json)


@export.command("benchmark")
def export_benchmark(
    folder: Folder,
    version: Annotated[str, typer.Option(help="The version to publish it as.")] = "1.0",
    with_videos: Annotated[
        bool, typer.Option("--with-videos", help="Include the videos that have no URL.")
    ] = False,
    study: StudyDir = DEFAULT_STUDY,
    as_json: AsJson = False,
) -> None:
    """A versioned benchmark with a content hash, a dataset card and a manifest."""
    from reeltext.cli.output import print_record
    from reeltext.formats.benchmark import export as benchmark
    from reeltext.study.folder import StudyFolder
    from reeltext.workflows.pipeline import Pipeline

    opened = StudyFolder(study)
    Pipeline(opened).apply_reviews()
    about = benchmark.export_benchmark(opened, folder, version, with_videos=with_videos)
    print_record({"version": about.version, "hash": about.hash, **about.counts}, as_json=as_json)


@export.command("lmms-eval")
def export_lmms_eval(
    folder: Folder,
    clips: Annotated[
        bool, typer.Option("--clips", help="Give frames as a video file, for models that need one.")
    ] = False,
    study: StudyDir = DEFAULT_STUDY,
    as_json: AsJson = False,
) -> None:
    """The three video tasks for lmms-eval, with frames and prompts frozen."""
    from reeltext.cli.output import print_record
    from reeltext.formats.lmms_eval.export import export_tasks
    from reeltext.progress import say
    from reeltext.study.folder import StudyFolder
    from reeltext.workflows.pipeline import Pipeline

    opened = StudyFolder(study)
    Pipeline(opened).apply_reviews()
    print_record(export_tasks(opened, folder, clips=clips), as_json=as_json)
    say(f"Run lmms-eval with: --include_path {folder} --tasks reeltext --log_samples")


def _import_predictions(path: Path, model: str, dry_run: bool, root: Path, as_json: bool) -> None:
    from reeltext.evaluation.choices import built_domains, chosen_tasks
    from reeltext.formats.lmms_eval.logs import import_logs
    from reeltext.study.folder import StudyFolder
    from reeltext.workflows.together import Evaluation

    study = StudyFolder(root)
    domains = built_domains(study, None)
    counts, problems = import_logs(study, path, model, dry_run=dry_run)
    if counts and not dry_run:
        problems_scoring = Evaluation(study, [model], chosen_tasks(list(counts)), domains).run()
        if problems_scoring:
            raise ReeltextError(" ".join(problems_scoring))
    _conclude(counts, problems, as_json)


def _conclude(counts: dict[str, int], problems: "Sequence[Problem]", as_json: bool) -> None:
    from reeltext.cli.output import print_json

    if as_json:
        print_json(counts | {"problems": [vars(problem) for problem in problems]})
    else:
        listed = ", ".join(f"{count} {name}" for name, count in counts.items() if count)
        print(listed.replace("_", " ") or "0 rows")
        for problem in problems:
            print(problem)
    if problems:
        raise ReeltextError(f"{len(problems)} rows have problems. Mend them and import again.")
