"""Commands that bring data in and send it out."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from reeltext.cli import options
from reeltext.cli.options import DEFAULT_STUDY, AsJson, StudyDir, Tags
from reeltext.errors import ReeltextError, printable
from reeltext.formats.importers import built_in

if TYPE_CHECKING:
    from collections.abc import Sequence

    from reeltext.api import Study
    from reeltext.formats.reading import Problem

_FORMATS = f"benchmark, replies, lmms-eval, {', '.join(built_in())}, or one that a package adds."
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
    """Import questions, references, a whole benchmark, or a model's replies."""
    from reeltext.api import Study
    from reeltext.formats.importing import import_file
    from reeltext.progress import say

    if format_name == "lmms-eval":
        _conclude(*_opened(study).import_predictions(path, model, dry_run=dry_run), as_json)
        return
    if format_name == "replies":
        imported = _opened(study).import_replies(path, dry_run=dry_run)
        say(_after_replies(study))
        _conclude(*imported, as_json)
        return
    if dry_run:
        found = import_file(format_name, path, None, domain=domain, split=split)
    else:
        found = Study(study).import_(format_name, path, videos=videos, domain=domain, split=split)
    for note in found.notes:
        say(note)
    _conclude(found.counts, found.problems, as_json)


@export.command("benchmark")
def export_benchmark(
    folder: Folder,
    version: Annotated[str, typer.Option(help="The version to publish it as.")] = "1.0",
    with_videos: Annotated[
        bool, typer.Option("--with-videos", help="Include the videos that have no URL.")
    ] = False,
    study: StudyDir = DEFAULT_STUDY,
    as_json: AsJson = False,
    tags: Tags = None,
) -> None:
    """A versioned benchmark with a content hash, a dataset card and a manifest."""
    from reeltext.cli.output import print_record

    about = _opened(study).export_benchmark(
        folder, version=version, with_videos=with_videos, tags=tags
    )
    print_record(about, as_json=as_json)


@export.command("lmms-eval")
def export_lmms_eval(
    folder: Folder,
    clips: Annotated[
        bool, typer.Option("--clips", help="Give frames as a video file, for models that need one.")
    ] = False,
    study: StudyDir = DEFAULT_STUDY,
    as_json: AsJson = False,
    tags: Tags = None,
) -> None:
    """The video tasks for lmms-eval, with frames and prompts frozen."""
    from reeltext.cli.output import print_record
    from reeltext.progress import say

    print_record(_opened(study).export_lmms_eval(folder, clips=clips, tags=tags), as_json=as_json)
    say(f"Run lmms-eval with: --include_path {folder} --tasks reeltext --log_samples")


@export.command("requests")
def export_requests(
    folder: Folder,
    models: options.Models = None,
    study: StudyDir = DEFAULT_STUDY,
    as_json: AsJson = False,
) -> None:
    """The requests that wait for an offline model, with their pictures."""
    from reeltext.cli.output import print_record
    from reeltext.progress import say

    print_record(_opened(study).export_requests(folder, models=models), as_json=as_json)
    say(
        f"Answer each line of {folder / 'requests.jsonl'} with a line of replies.jsonl beside it, "
        f'such as {{"id": "r-…", "reply": "…"}}. Then run `reeltext import replies {folder}`.'
    )


def _after_replies(root: Path) -> str:
    from reeltext.asking.waiting import WaitingRequests
    from reeltext.study.folder import StudyFolder

    done = "No request is waiting. Repeat the command that asked, such as `reeltext build`."
    return WaitingRequests(StudyFolder(root)).notice() or done


def _opened(root: Path) -> "Study":
    """Where `Study` would create one, these commands say that there is none."""
    from reeltext.api import Study
    from reeltext.study.folder import StudyFolder

    return Study(StudyFolder(root).root)


def _conclude(counts: dict[str, int], problems: "Sequence[Problem]", as_json: bool) -> None:
    from reeltext.cli.output import print_json

    if as_json:
        print_json(counts | {"problems": [vars(problem) for problem in problems]})
    else:
        listed = ", ".join(f"{count} {name}" for name, count in counts.items() if count)
        print(listed.replace("_", " ") or "0 rows")
        for problem in problems:
            print(printable(str(problem)))
    if problems:
        raise ReeltextError(f"{len(problems)} rows have problems. Mend them and import again.")
