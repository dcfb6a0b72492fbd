"""The `ask` and `train` benchmarks at a published model's shape, on random weights.

For a bare GPU box. `python -m benchmarks.asking.shaped ask` needs only torch, transformers,
NumPy and Pillow, and `train` needs peft too.
"""

import argparse
import json
import sys
from pathlib import Path
from random import Random
from string import ascii_letters
from tempfile import TemporaryDirectory
from typing import Any

import torch

from benchmarks.asking.blotches import Blotches
from benchmarks.asking.cost import answered
from benchmarks.asking.logits import Recording, distances
from benchmarks.asking.race import LOOPED, MAX_SIDE, MAX_TOKENS, run_loop, speeds
from benchmarks.asking.random_model import SHAPES, random_model
from reeltext.errors import ReeltextError
from reeltext.models.local.failures import explaining_failures
from reeltext.models.local.families.base import Adapter
from reeltext.models.local.hardware import choose
from reeltext.models.local.layout import ChatTokenizer
from reeltext.models.local.loaded import Loaded
from reeltext.models.local.packed import PackedEngine
from reeltext.models.protocol import Frame, Group, Prefix, Prompt
from reeltext.training.loss.sample import sample_of

QUESTION_TOKENS = 100
MOST = 2000
TOLERANCE = {torch.float32: 1e-4, torch.float16: 1e-2, torch.bfloat16: 5e-2}


def ask_at_shape(
    shape: str, frames: int, questions: int, device: str = "auto", precision: str = "auto"
) -> dict[str, Any]:
    """The loop takes the last questions, which lie deepest in a pack."""
    group = _group(frames, questions, seed=0)
    loaded = _open(shape, device, precision)
    assert isinstance(loaded.family, Adapter)
    ours, theirs, few = Recording(MAX_TOKENS), Recording(MAX_TOKENS), group.prompts[-LOOPED:]
    with TemporaryDirectory() as features:
        engine = PackedEngine(loaded, ChatTokenizer(loaded.family), Path(features))
        # A GPU picks kernels for each new size, so both sides warm up in full, on other frames.
        rehearsal = _group(frames, questions, seed=1)
        answered(engine.answer([rehearsal]), loaded.hardware)
        with ours.of(loaded.network):
            answers, packed = answered(engine.answer([group]), loaded.hardware)
    del engine  # Its keys and values would count towards the loop's memory.
    run_loop(loaded, rehearsal, rehearsal.prompts[:1])
    with theirs.of(loaded.network):
        _, loop = run_loop(loaded, group, few)

    expected = theirs.last(len(few))
    errors = distances(ours.last(len(few)), expected)
    gaps = distances(expected[1:, :1], expected[:-1, :1])
    input_tokens, tolerance = answers[0].usage.input_tokens, TOLERANCE[loaded.hardware.dtype]
    context = loaded.family.config.text_config.max_position_embeddings
    return {
        **_described(shape, loaded),
        **speeds(loaded, group, answers, packed, loop),
        "input_tokens": input_tokens,
        "extrapolating": input_tokens + MAX_TOKENS > context,
        "logit_steps": len(errors),
        "logit_error": float(errors.max()),
        "logit_tolerance": tolerance,
        "logits_match": bool(errors.max() <= tolerance),
        "logit_gap_between_questions": float(gaps.min()) if len(gaps) else None,
    }


def train_at_shape(
    shape: str, frames: int, questions: int, epochs: int, device: str = "auto"
) -> dict[str, Any]:
    from benchmarks.asking.training import measure_training

    group = _group(frames, questions, seed=0)
    texts = [prompt.text for prompt in group.prompts]
    sample = sample_of(group.prefix, texts, [text[: MAX_TOKENS - 1] for text in texts])
    loaded = _open(shape, device, "auto")
    return _described(shape, loaded) | measure_training(loaded, sample, epochs=epochs)


def _group(frames: int, questions: int, seed: int) -> Group:
    if not (1 <= frames <= MOST and 1 <= questions <= MOST):
        raise ReeltextError(f"Ask for 1 to {MOST} frames, and 1 to {MOST} questions.")
    draw = Random(seed)
    texts = ("".join(draw.choices(ascii_letters, k=QUESTION_TOKENS)) for _ in range(questions))
    prefix = Prefix(Blotches(seed), tuple(map(Frame, range(frames))), MAX_SIDE)
    return Group(prefix, tuple(Prompt(text, text, MAX_TOKENS) for text in texts))


def _open(shape: str, device: str, precision: str) -> Loaded:
    hardware = choose(device, precision)
    if shape != "tiny" and hardware.device.type == "cpu":
        raise ReeltextError(f"The shape {shape} needs a GPU. On a CPU, try --shape tiny.")
    with explaining_failures(Path(shape)):
        return random_model(shape, hardware)


def _described(shape: str, loaded: Loaded) -> dict[str, Any]:
    device = loaded.hardware.device
    return {
        "shape": shape,
        "parameters": sum(weight.numel() for weight in loaded.network.parameters()),
        "device": torch.cuda.get_device_name(device) if device.type == "cuda" else device.type,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    jobs = parser.add_subparsers(required=True)
    ask, train = jobs.add_parser("ask"), jobs.add_parser("train")
    for job, run, questions in ((ask, ask_at_shape, 60), (train, train_at_shape, 8)):
        job.set_defaults(run=run)
        job.add_argument("--shape", choices=SHAPES, default="minicpm-v-2.6")
        job.add_argument("--frames", type=int, default=64)
        job.add_argument("--questions", type=int, default=questions)
        job.add_argument("--device", default="auto")
    ask.add_argument("--precision", default="auto")
    train.add_argument("--epochs", type=int, default=3)
    options = vars(parser.parse_args())
    try:
        print(json.dumps(options.pop("run")(**options), indent=2))
    except ReeltextError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
