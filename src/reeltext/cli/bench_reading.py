"""Benchmarks of decoding and reading."""

import os
from pathlib import Path
from typing import Annotated

import typer

from reeltext.cli.options import AsJson
from reeltext.errors import ReeltextError

app = typer.Typer()


@app.command()
def read(
    sources: Annotated[list[Path] | None, typer.Argument(metavar="[VIDEO_OR_FOLDER]...")] = None,
    threads: Annotated[int, typer.Option(min=1, help="For every side.")] = os.cpu_count() or 1,
    labels: Annotated[
        Path | None, typer.Option(help="Lines to find: video, text, start, end, role, language.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Reading against stock RapidOCR: its speed on your videos, or with none, its true words."""
    from reeltext.bench.reading.labels import read_labels
    from reeltext.bench.reading.speed import measure_reading, measure_true_words
    from reeltext.cli.output import print_record
    from reeltext.study.sources import videos_under

    videos = [
        v for path in sources or [] for v in (videos_under(path) if path.is_dir() else [path])
    ]
    if sources and not videos:
        raise ReeltextError("There is no video there. Name a video, or a folder of them.")
    lines = read_labels(labels) if labels else []
    if labels and not {line.video for line in lines} & {video.name for video in videos}:
        raise ReeltextError(f"{labels} labels none of these videos. Give each by its file's name.")
    figures = measure_reading(videos, threads, lines) if videos else measure_true_words(threads)
    print_record(figures, as_json=as_json)


@app.command()
def subtitles(
    backgrounds: Annotated[list[Path] | None, typer.Argument(metavar="[VIDEO]...")] = None,
    cues: Annotated[int, typer.Option(min=1, max=5000)] = 100,
    seed: int = 201,
    as_json: AsJson = False,
) -> None:
    """How many cues come back exact and on time, when drawn over moving shapes or your videos."""
    from reeltext.bench.reading.subtitles import measure_subtitles
    from reeltext.cli.output import print_record

    print_record(measure_subtitles(cues, seed, backgrounds or []), as_json=as_json)
