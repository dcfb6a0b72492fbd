"""The commands of `python -m benchmarks`. Each imports its benchmark only when it runs."""

import os
from pathlib import Path
from typing import Annotated, Literal

import typer

from reeltext.cli.options import DEFAULT_STUDY, AsJson, Models, StudyDir
from reeltext.errors import ReeltextError

app = typer.Typer(
    help="Measure reeltext's speed, memory and quality.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

OwnStudy = Annotated[Path, typer.Option(metavar="DIR", help="The folder for its own study.")]
LocalName = Annotated[str, typer.Option("--model", help="A local model's name.")]
Shape = Annotated[
    Literal["minicpm-v-2.6", "tiny"] | None,
    typer.Option(help="In place of --model, random weights of this shape. For a GPU."),
]


@app.command()
def ask(
    frames: Annotated[int, typer.Option(min=1)] = 64,
    questions: Annotated[int, typer.Option(min=1)] = 60,
    precision: Literal["auto", "float32", "bfloat16", "float16"] = "auto",
    model: LocalName = "smolvlm2-256m",
    shape: Shape = None,
    llama_server: Annotated[
        Path | None, typer.Option(metavar="PROGRAM", help="Race llama.cpp's server, not the loop.")
    ] = None,
    gguf: Annotated[
        Path, typer.Option(metavar="DIR", help="The model and its mmproj, for that server.")
    ] = Path("gguf"),
    study: StudyDir = DEFAULT_STUDY,
    as_json: AsJson = False,
) -> None:
    """The packed engine against a loop that reuses nothing, or against llama.cpp's server."""
    from reeltext.cli.output import print_record

    if llama_server and shape:
        raise ReeltextError("The server needs a model's files. Leave out --shape.")
    if shape:
        from benchmarks.asking.shaped import ask_at_shape

        figures = ask_at_shape(shape, frames, questions, precision=precision)
    else:
        from benchmarks.asking.answering import bench_ask
        from benchmarks.asking.llama_server import LlamaServer
        from reeltext.models.local.hardware import choose
        from reeltext.models.local.model import LocalModel
        from reeltext.models.registry import Registry

        source, spec = Registry(study / "models", study / "cache").find(model).local()
        # The loop and the count of arithmetic are torch's, so against them OpenVINO is left out.
        device = spec.device if llama_server else str(choose(spec.device).device)
        cold = LocalModel(source, revision=spec.revision, device=device, precision=precision)
        server = LlamaServer.of(llama_server, gguf) if llama_server else None
        figures = bench_ask(cold, frames, questions, server)
    print_record(figures, as_json=as_json)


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
    from benchmarks.reading.labels import read_labels
    from benchmarks.reading.speed import measure_reading, measure_true_words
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
    from benchmarks.reading.subtitles import measure_subtitles
    from reeltext.cli.output import print_record

    print_record(measure_subtitles(cues, seed, backgrounds or []), as_json=as_json)


@app.command()
def build(
    videos: Annotated[Path, typer.Argument(help="A folder of videos.")],
    work: Annotated[Path | None, typer.Option(help="Keep the study in this new folder.")] = None,
    as_json: AsJson = False,
) -> None:
    """What a build with default settings costs, and what it gives."""
    from benchmarks.build import measure_build
    from reeltext.cli.output import print_record

    print_record(measure_build(videos, work), as_json=as_json)


@app.command()
def frames(
    video: Annotated[Path, typer.Argument(help="All ten windows need one of 20 minutes or more.")],
    questions: Annotated[int, typer.Option(min=1, max=1000)] = 6,
    as_json: AsJson = False,
) -> None:
    """The paper's ten windows for two models on a stand-in server, against one plain decoding."""
    from benchmarks.frames import measure_frames
    from reeltext.cli.output import print_record

    print_record(measure_frames(video, questions), as_json=as_json)


@app.command()
def long(
    folder: Annotated[Path, typer.Argument(help="A folder of videos.")],
    work: Annotated[Path, typer.Option(metavar="DIR", help="The study. A rerun resumes it.")],
    labels: Annotated[
        list[Path] | None, typer.Option(help="Lines to find: video, text or answer, start, end.")
    ] = None,
    stock_frames: Annotated[
        int, typer.Option(min=1, help="Stock's time is scaled from so many frames of each video.")
    ] = 12,
    as_json: AsJson = False,
) -> None:
    """A default build of each video, against FFmpeg's decoding and stock RapidOCR at 1 fps."""
    from benchmarks.long_videos import measure_long_videos
    from benchmarks.reading.labels import read_labels
    from reeltext.cli.output import print_rows
    from reeltext.study.sources import videos_under

    if not (videos := list(videos_under(folder))):
        raise ReeltextError(f"There is no video in {folder}. Name a folder of videos.")
    lines = [label for file in labels or () for label in read_labels(file)]
    rows = measure_long_videos(videos, work, lines, stock_frames)
    if not as_json:
        rows = [{name: cell for name, cell in row.items() if name != "missed"} for row in rows]
    print_rows(rows, as_json=as_json)


@app.command()
def questions(
    file: Annotated[Path, typer.Argument(help="video, kind, question, answer, start and end.")],
    models: Models = None,
    held_out: Annotated[
        bool, typer.Option("--held-out", help="Ask models only that half.")
    ] = False,
    study: StudyDir = DEFAULT_STUDY,
    as_json: AsJson = False,
) -> None:
    """How well natural questions on a built study's clips are found and answered."""
    from benchmarks.natural import HELD_OUT, NaturalBench, read_questions
    from reeltext.cli.output import print_rows
    from reeltext.study.folder import StudyFolder

    opened = StudyFolder(study)
    specs = {model: opened.registry.find(model).spec for model in models or ()}
    bench = NaturalBench(opened, asked := read_questions(opened, file))
    rows = list(bench.rows(bench.evidence() | bench.grounding()))
    if held_out:
        bench = NaturalBench(opened, [one for one in asked if one.half == HELD_OUT])
    for model, spec in specs.items():
        rows += bench.rows({f"ANLS {model}": bench.anls(model)})
        rows += bench.rows(bench.asking(model)) if spec.guided else ()
    rows += bench.rows(bench.asking("ocr-lookup"))
    print_rows(rows, as_json=as_json)


@app.command()
def agreement(
    file: Annotated[Path, typer.Argument(help="question, reference, reply, label, [judge].")],
    seed: Annotated[int, typer.Option(help="Decides the halves.")] = 0,
    judge: Annotated[str | None, typer.Option(help="A model of the study, to judge.")] = None,
    errors: Annotated[
        bool, typer.Option("--errors", help="List relaxed accuracy's errors on the tuning half.")
    ] = False,
    study: StudyDir = DEFAULT_STUDY,
    as_json: AsJson = False,
) -> None:
    """How often each score of an open question agrees with a label of right or wrong."""
    from benchmarks.agreement import agreement_rows, read_replies, tuning_errors, with_verdicts
    from reeltext.cli.output import print_rows
    from reeltext.study.folder import StudyFolder

    replies = read_replies(file, seed)
    if judge:
        replies = with_verdicts(replies, StudyFolder(study), judge)
    print_rows((tuning_errors if errors else agreement_rows)(replies), as_json=as_json)


@app.command()
def verdicts(
    reports: Annotated[int, typer.Option(min=1, help="Simulated, for each figure.")] = 200,
    seed: int = 0,
    as_json: AsJson = False,
) -> None:
    """How often a leaderboard calls a gap real, in simulations where the truth is known."""
    from benchmarks.verdicts import measure_verdicts
    from reeltext.cli.output import print_record

    print_record(measure_verdicts(reports, seed), as_json=as_json)


@app.command()
def train(
    frames: Annotated[int, typer.Option(min=1)] = 8,
    questions: Annotated[int, typer.Option(min=1, help="Packed over the frames.")] = 8,
    epochs: Annotated[int, typer.Option(min=1)] = 3,
    model: LocalName = "smolvlm2-256m",
    shape: Shape = None,
    study: StudyDir = DEFAULT_STUDY,
    as_json: AsJson = False,
) -> None:
    """Training against a loop that decodes, encodes and prefills for every example."""
    from benchmarks.asking import shaped, training_on_cards
    from reeltext.cli.output import print_record
    from reeltext.models.registry import Registry

    if shape:
        figures = shaped.train_at_shape(shape, frames, questions, epochs)
    else:
        from reeltext.models.local.hardware import choose

        entry = Registry(study / "models", study / "cache").find(model)
        local = entry.open_local(
            str(choose(entry.local()[1].device).device)
        )  # Torch on both sides.
        figures = training_on_cards.bench_train(local, frames, questions, epochs)
    print_record(figures, as_json=as_json)


@app.command()
def ablate(
    videos: Annotated[Path, typer.Argument(help="A folder with train/, val/ and test/.")],
    work: Annotated[Path, typer.Option(help="The folder for its study.")] = Path("ablations"),
    questions: Annotated[Path | None, typer.Option(help="Natural questions to import.")] = None,
    seeds: Annotated[int, typer.Option(min=1, max=20)] = 3,
    steps: Annotated[int, typer.Option(min=1, help="Of each fine-tune.")] = 300,
    frames: Annotated[int, typer.Option(min=2, help="For a new study.")] = 16,
    rates: Annotated[
        list[float] | None, typer.Option("--rate", help="A learning rate to try; repeatable.")
    ] = None,
    nupi: Annotated[int, typer.Option(min=3, help="Evaluations in the search.")] = 8,
    stretches: Annotated[int, typer.Option(min=1, help="Of the test videos, for Table 6.")] = 56,
    as_json: AsJson = False,
) -> None:
    """Tune SmolVLM2-256M on real videos, and test what each part of the method adds. Resumes."""
    from benchmarks.ablations import Design, prepare_study, run_experiment
    from reeltext.cli.output import print_rows
    from reeltext.workflows.pipeline import Pipeline

    study = prepare_study(work, videos, frames, questions)
    Pipeline(study).build_instructions()
    design = Design(seeds, steps, rates or (1e-4, 3e-4, 1e-3), nupi, stretches)
    print_rows(run_experiment(study, design), as_json=as_json)


@app.command()
def scale(
    videos: Annotated[int, typer.Option(min=10, max=4000, help="Of 55 questions each.")] = 400,
    models: Annotated[int, typer.Option(min=1, max=100, help="How many scripted models.")] = 15,
    as_json: AsJson = False,
) -> None:
    """Time and memory of a study of 22,000 questions against a tenth, with no decoding or OCR."""
    from benchmarks.scale import measure_scale
    from reeltext.cli.output import print_record

    print_record(measure_scale(videos, models), as_json=as_json)
