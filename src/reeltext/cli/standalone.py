"""Commands that need no study."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Literal, get_args

import typer

from reeltext.cli.options import DEFAULT_STUDY, AsJson, BaseUrl, StudyDir
from reeltext.errors import ReeltextError
from reeltext.text.span import TextRole

Role = StrEnum("Role", get_args(TextRole))  # type: ignore[misc]
"""Typer takes a list of choices only as an enum."""


def read(
    videos: Annotated[list[Path], typer.Argument(metavar="VIDEO...")],
    output: Annotated[Literal["jsonl", "srt", "vtt"], typer.Option("--format")] = "jsonl",
    engine: Annotated[str, typer.Option(help="The OCR engine.")] = "rapidocr",
    languages: Annotated[
        list[str] | None, typer.Option("--language", help="Such as ru, ko or ar. Repeatable.")
    ] = None,
    weights: Annotated[Path | None, typer.Option(help="A folder of the engine's weights.")] = None,
    roles: Annotated[
        list[Role] | None,
        typer.Option("--role", case_sensitive=False, help="Only text of this role. Repeatable."),
    ] = None,
    fps: Annotated[float, typer.Option(min=0.25, max=10, help="Samples a second.")] = 1,
) -> None:
    """Print the text that videos show, with its times and its role."""
    import json
    from dataclasses import asdict

    from reeltext.progress import say
    from reeltext.text.engines.catalog import EngineChoice
    from reeltext.text.subtitles import FORMATS
    from reeltext.text.timeline import read_video

    if output in FORMATS and len(videos) > 1:
        raise ReeltextError("Subtitles belong to one video. Name one, or use --format jsonl.")
    choice = EngineChoice(
        engine, tuple(" ".join(languages or ["en"]).replace(",", " ").split()), weights
    )
    choice.load()
    failed = False
    for video in videos:
        try:
            spans = read_video(video, choice, fps).spans
        except ReeltextError as error:
            say(f"error: {error}" if str(video) in str(error) else f"error: {video}: {error}")
            failed = True
            continue
        spans = [span for span in spans if not roles or span.role in roles]
        if not spans:
            say(f"{video} shows no text{' of that role' * bool(roles)}.")
        if output in FORMATS:
            print(FORMATS[output](spans), end="")
        else:
            for span in spans:
                print(json.dumps({"video": str(video), **asdict(span)}, ensure_ascii=False))
    raise typer.Exit(int(failed))


def score(
    file: Annotated[Path, typer.Argument(help="Predictions, as JSON Lines, CSV or Parquet.")],
    task: Annotated[
        str, typer.Option("--task", "-t", help="Such as needle, multiple_choice or grounding.")
    ],
    per_row: Annotated[bool, typer.Option("--per-row", help="Print a JSON line a row.")] = False,
    judge: Annotated[str | None, typer.Option(help="A model of the study, to judge.")] = None,
    study: StudyDir = DEFAULT_STUDY,
    as_json: AsJson = False,
    base_url: BaseUrl = None,
    _replies: Annotated[bool, typer.Option("--replies", hidden=True)] = False,  # Now the only rule.
) -> None:
    """Score anyone's predictions."""
    from reeltext.asking.runner import Runner
    from reeltext.cli.output import print_json, print_standings
    from reeltext.evaluation.choices import chosen_tasks
    from reeltext.formats.predictions import score_file
    from reeltext.models.naming import at_address
    from reeltext.study.folder import StudyFolder

    (chosen,) = chosen_tasks([task])
    judges = at_address([judge] if judge else [], base_url)
    judging = (judges[0], Runner(StudyFolder(study)).ask) if judges else None
    scored = score_file(file, chosen, judging)
    if per_row:
        for row in scored.rows:
            print_json(row)
    else:
        print_standings(scored.standings, as_json=as_json)
