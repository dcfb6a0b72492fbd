"""Commands that find text, and measure how much that helps a model."""

import os
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from reeltext.cli.options import DEFAULT_STUDY, AsJson, BaseUrl, Domains, StudyDir
from reeltext.cli.study import DEFAULT_MODEL


def search(
    text: Annotated[str, typer.Argument(help="Words that are shown on screen.")],
    domains: Domains = None,
    limit: Annotated[int, typer.Option(min=0, help="The most rows; 0 for all.")] = 20,
    study: StudyDir = DEFAULT_STUDY,
    as_json: AsJson = False,
) -> None:
    """Find where text appears in the study's videos, in spite of OCR errors."""
    from reeltext.cli.output import print_rows
    from reeltext.evaluation import finding
    from reeltext.evaluation.choices import built_domains
    from reeltext.progress import say
    from reeltext.study.folder import StudyFolder

    opened = StudyFolder(study)
    hits = finding.search(opened, text, built_domains(opened, domains))
    print_rows([asdict(hit) for hit in hits[: limit or None]], as_json=as_json)
    if not hits:
        say("No video shows that text.")
    elif 0 < limit < len(hits):
        say(f"{len(hits) - limit} more match. --limit 0 shows all.")


def ask(
    video: Annotated[str, typer.Argument(help="A file, or the id of a video in the study.")],
    question: Annotated[str, typer.Argument(help="Quote any words that you know it shows.")],
    model: Annotated[
        str, typer.Option("--model", "-m", help="The model to ask; ocr-lookup for none.")
    ] = DEFAULT_MODEL,
    study: StudyDir = DEFAULT_STUDY,
    as_json: AsJson = False,
    base_url: BaseUrl = None,
) -> None:
    """Answer a question on a video's text, with the time and the frame. Needs no study."""
    from reeltext.cli.output import print_record
    from reeltext.evaluation.finding import ask_video
    from reeltext.models.naming import at_address
    from reeltext.study.folder import StudyFolder

    (model,) = at_address([model], base_url)
    if study == DEFAULT_STUDY and not (study / "study.toml").exists():
        caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        study = StudyFolder.create(caches / "reeltext").root
    print_record(asdict(ask_video(StudyFolder(study), video, question, model)), as_json=as_json)


def bench_guidance(
    videos: Annotated[int, typer.Option(min=1, max=500, help="Talks to ask about.")] = 10,
    train_videos: Annotated[
        int, typer.Option(min=0, max=500, help="Talks to fine-tune on; 0 for no fine-tune.")
    ] = 8,
    epochs: Annotated[int, typer.Option(min=1)] = 4,
    clips: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Real clips, to join into one more video.")
    ] = None,
    work: Annotated[Path, typer.Option(metavar="DIR", help="Where to work.")] = Path("guidance"),
    as_json: AsJson = False,
) -> None:
    """Guided against uniform frames on long rendered talks. Resumes if stopped."""
    from reeltext.bench import guidance
    from reeltext.cli.output import print_rows

    study = guidance.open_bench(work)
    if clips:
        guidance.add_clips(study, clips)
    guidance.add_lectures(study, "test", videos)
    if train_videos:
        guidance.tune(study, train_videos, epochs)
    guidance.evaluate(study, study.registry.registered())
    print_rows(guidance.figures(study), as_json=as_json)
