"""Benchmarks of asking models."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from reeltext.cli.options import DEFAULT_STUDY, AsJson, StudyDir
from reeltext.errors import ReeltextError

app = typer.Typer()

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
        from reeltext.bench.asking.shaped import ask_at_shape

        figures = ask_at_shape(shape, frames, questions, precision=precision)
    else:
        from reeltext.bench.asking.answering import bench_ask
        from reeltext.bench.asking.llama_server import LlamaServer
        from reeltext.models.local.model import LocalModel
        from reeltext.models.registry import Registry

        source, spec = Registry(study / "models", study / "cache").find(model).local()
        cold = LocalModel(source, revision=spec.revision, device=spec.device, precision=precision)
        server = LlamaServer.of(llama_server, gguf) if llama_server else None
        figures = bench_ask(cold, frames, questions, server)
    print_record(figures, as_json=as_json)
