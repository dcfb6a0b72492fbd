"""`python -m benchmarks train`: a real model learns to answer questions on cards."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.asking.cards import render_cards
from benchmarks.asking.training import measure_training
from reeltext.models.local.loaded import load_apart
from reeltext.models.local.model import LocalModel
from reeltext.progress import say
from reeltext.training.loss.sample import sample_of


def bench_train(model: LocalModel, frames: int, questions: int, epochs: int) -> dict[str, Any]:
    with TemporaryDirectory() as folder:
        prefix, asked = render_cards(Path(folder) / "cards.mp4", frames, questions)
        sample = sample_of(prefix, [q.text for q in asked], [q.answer for q in asked])
        loaded = load_apart(model.checkpoint.chat_tokenizer.family, model.checkpoint.hardware)
        say(f"Timing {questions} questions on {frames} frames, packed and in a loop.")
        return {"model": model.source} | measure_training(loaded, sample, epochs=epochs)
