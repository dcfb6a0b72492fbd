"""Commands that find text in videos, and answer questions about it."""

import json
import os
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from reeltext.cli.options import DEFAULT_STUDY, AsJson, BaseUrl, Domains, StudyDir


def search(
    text: Annotated[str, typer.Argument(help="Words that are shown, or a scene in words.")],
    domains: Domains = None,
    limit: Annotated[int, typer.Option(min=0, help="The most rows; 0 for all.")] = 20,
    study: StudyDir = DEFAULT_STUDY,
    as_json: AsJson = False,
) -> None:
    """Find where a text appears in the study's videos, or a scene that it describes."""
    from reeltext.cli.output import print_rows
    from reeltext.evaluation.choices import built_domains
    from reeltext.progress import say
    from reeltext.search import finding
    from reeltext.study.folder import StudyFolder

    opened = StudyFolder(study)
    hits = finding.search(opened, text, built_domains(opened, domains))
    print_rows([asdict(hit) for hit in hits[: limit or None]], as_json=as_json)
    if not hits:
        say("No video shows that text, or such a scene.")
    elif 0 < limit < len(hits):
        say(f"{len(hits) - limit} more match. --limit 0 shows all.")


def ask(
    video: Annotated[str, typer.Argument(help="A file, or the id of a video in the study.")],
    question: Annotated[str, typer.Argument(help="In your own words, in any language.")],
    model: Annotated[
        str, typer.Option("--model", "-m", help="A model to read the evidence, in place of OCR.")
    ] = "ocr-lookup",
    agent: Annotated[
        bool, typer.Option("--agent", help="Let the model search and look for itself, in turns.")
    ] = False,
    study: StudyDir = DEFAULT_STUDY,
    as_json: AsJson = False,
    base_url: BaseUrl = None,
    keep_warm: Annotated[
        int,
        typer.Option(
            min=0,
            max=86_400,
            metavar="SECONDS",
            envvar="REELTEXT_KEEP_WARM",
            help="How long the models stay loaded for the next question; 0 for not at all.",
        ),
    ] = 300,
) -> None:
    """Answer a question on a video's text, with the time and the frame. Needs no study."""
    from reeltext.cli.resident import ask_here, ask_resident
    from reeltext.errors import printable

    caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "reeltext"
    alone = study == DEFAULT_STUDY and not (study / "study.toml").exists()
    job = {
        "video": video,
        "question": question,
        "model": model,
        "agent": agent,
        "base_url": base_url,
    }
    where = {"study": str(caches if alone else study), "create": alone}
    if keep_warm:
        found = ask_resident(job | where, caches / "resident", keep_warm)["found"]
    else:
        found = ask_here(job | where)["found"]
    # Not through `cli.output`, whose imports take as long as the answer.
    if as_json:
        print(json.dumps(found, ensure_ascii=False))
    elif found["answer"] is not None:
        for name, value in found.items():
            print(f"{name}: {printable(' '.join(str(value).splitlines()))}")
    else:
        print("Nothing in the video fits the question. Describe the scene, or quote its text.")
