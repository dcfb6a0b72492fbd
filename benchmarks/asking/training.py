"""Time training against a loop that decodes, encodes and prefills for every question.

Needs only what the engine and peft need, so that it runs on a bare GPU box with any frames.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch

from benchmarks.asking.cost import Cost, costed
from reeltext.method import lora
from reeltext.method.it_rope import has_one_axis, rotating
from reeltext.method.scheme import Scheme
from reeltext.models.local.families.base import Adapter
from reeltext.models.local.frames import view_of
from reeltext.models.local.layout import ChatTokenizer
from reeltext.models.local.loaded import Loaded
from reeltext.models.local.packed import PackedEngine
from reeltext.models.local.plain import inputs_for, pictures_of
from reeltext.training.loss.sample import TokenizedSample, TrainingSample, tokenize
from reeltext.training.loss.supervised import SupervisedLoss
from reeltext.training.schedule import plan_steps
from reeltext.training.trainer import Trainer

_TARGETS = ("q_proj", "k_proj", "v_proj", "o_proj")
_IGNORED = -100


def measure_training(
    loaded: Loaded, sample: TrainingSample, *, epochs: int, looped: int = 2
) -> dict[str, Any]:
    """An example is one question on the sample's frames. `loaded` gains an adapter.

    Our time covers decoding and encoding once, then `epochs` steps with their updates. The loop
    is timed on the first `looped` questions, forward and backward. Both losses are over those.
    """
    assert isinstance(loaded.family, Adapter)
    chat_tokenizer = ChatTokenizer(loaded.family)
    weights = lora.attach(loaded.network, _TARGETS, rank=16, alpha=32, seed=0)
    scheme = Scheme(it_rope="even" if has_one_axis(loaded.family.config.text_config) else "off")
    few = replace(sample, chats=sample.chats[:looped])

    def plain(part: TrainingSample) -> float:
        alone = (replace(part, chats=(chat,)) for chat in part.chats)
        return sum(
            _plain_backward(loaded, scheme, one, tokenize(chat_tokenizer, one)) for one in alone
        )

    # The first call pays for page faults and for compiling kernels. This one caches no features.
    plain(TrainingSample(replace(sample.prefix, parts=sample.prefix.parts[:1]), sample.chats[:1]))
    tokenized = tokenize(chat_tokenizer, sample)
    steps = plan_steps([1], epochs=epochs, batch=1, rate=5e-4, warmup=0, seed=0)
    with TemporaryDirectory() as folder:
        features = PackedEngine(loaded, chat_tokenizer, Path(folder) / "features").features
        objective = SupervisedLoss(loaded.family, loaded.network, features)
        trainer = Trainer(weights, steps, 0.1, Path(folder) / "checkpoint")
        running = trainer.run(
            lambda _, weight: objective.backward(tokenize(chat_tokenizer, sample), scheme, weight),
            [tokenized.labels],
            save_seconds=float("inf"),
        )
        costs = [costed(lambda: next(running), loaded.hardware)[1] for _ in steps]
        # After training, so that the adapter is no longer zero and takes part in the comparison.
        loss = objective.loss(tokenize(chat_tokenizer, few), scheme)
    plain_loss, loop = costed(lambda: plain(few), loaded.hardware)
    labels = tokenize(chat_tokenizer, few).labels
    questions = len(sample.chats)

    def rate(some: Sequence[Cost]) -> float:
        return questions * len(some) / sum(cost.seconds for cost in some)

    baseline, cpu_each = len(few.chats) / loop.seconds, loop.cpu_seconds / len(few.chats)
    return {
        "hardware": str(loaded.hardware),
        "threads": torch.get_num_threads(),
        "frames": len(sample.prefix.times),
        "questions": questions,
        "epochs": epochs,
        "baseline_questions": len(few.chats),
        "examples_per_second": rate(costs),
        "baseline_examples_per_second": baseline,
        "speedup": rate(costs) / baseline,
        "first_epoch_speedup": rate(costs[:1]) / baseline,
        "cpu_time_speedup": cpu_each * questions * epochs / sum(c.cpu_seconds for c in costs),
        "loss": loss / labels,
        "baseline_loss": plain_loss / labels,
        "peak_gpu_bytes": costs[-1].gpu_bytes,
        "baseline_peak_gpu_bytes": loop.gpu_bytes,
    }


def _plain_backward(
    loaded: Loaded, scheme: Scheme, sample: TrainingSample, tokenized: TokenizedSample
) -> float:
    """transformers' own forward pass and loss, from the processor's pixels and tokens."""
    prefix, (((prompt, _),),) = sample.prefix, sample.chats
    pictures = pictures_of(prefix, view_of(loaded.family, prefix))
    inputs = inputs_for(loaded.family, prefix, prompt, pictures)
    reply = torch.tensor([[token for token, written in tokenized.chats[0] if written]])
    inputs["labels"] = torch.cat([torch.full_like(inputs["input_ids"], _IGNORED), reply], dim=1)
    endings = {"input_ids": reply, "attention_mask": reply * 0 + 1, "mm_token_type_ids": reply * 0}
    for name in endings.keys() & inputs.keys():
        inputs[name] = torch.cat([inputs[name], endings[name]], dim=1)
    inputs = inputs.to(device=loaded.hardware.device, dtype=loaded.hardware.dtype)
    with rotating(loaded.network.get_decoder(), scheme, tokenized.layout.frames):
        loss = loaded.network(**inputs, use_cache=False).loss
    loss.backward()
    return float(loss.item() * reply.numel())
