"""`python -m benchmarks ask`: a real model answers questions on cards, packed and in a loop."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any

import torch

from benchmarks.asking.cards import Question, render_cards
from benchmarks.asking.cost import Cost, answered
from benchmarks.asking.llama_server import LlamaServer
from benchmarks.asking.race import LOOPED, MAX_TOKENS, run_loop, speeds
from reeltext.errors import ReeltextError
from reeltext.metrics.anls import anls
from reeltext.metrics.paired import paired_difference
from reeltext.models.local.model import LocalModel
from reeltext.models.protocol import Answer, Group, Prompt
from reeltext.progress import say

AGREEMENT = 0.95


def bench_ask(
    model: LocalModel,
    frames: int,
    questions: int,
    server: LlamaServer | None = None,
) -> dict[str, Any]:
    """The packed engine's time and scores, beside those of a plain loop or of `server`.

    Every side starts with loaded weights, and `model` must have no cached features.
    """
    with TemporaryDirectory() as folder:
        prefix, asked = render_cards(Path(folder) / "cards.mp4", frames, questions)
        prompts = tuple(Prompt(str(i), q.text, MAX_TOKENS) for i, q in enumerate(asked))
        if model.checkpoint.packed_engine() is None:
            raise ReeltextError(f"{model.source} runs on the plain path; choose one that packs.")
        if server:
            return _race(model, Group(prefix, prompts), asked, server)
        return _measure(model, Group(prefix, prompts), asked)


def _race(
    model: LocalModel, group: Group, asked: Sequence[Question], server: LlamaServer
) -> dict[str, Any]:
    """Both sides answer every question, and neither has been warmed up."""
    rival = server.ask(model, group)
    engine, loaded = model.checkpoint.packed_engine(), model.checkpoint.load()
    assert engine is not None
    say(f"Timing the packed engine on {len(asked)} questions.")
    answers, cost = answered(engine.answer([group]), loaded.hardware)
    packed = _replies(answers)
    ours, theirs = _scores(packed, asked), _scores(rival.replies, asked)
    gap = paired_difference(ours, theirs, range(len(asked)), 1)
    return {
        "model": model.source,
        "engine": answers[0].engine,
        "server_version": rival.version,
        "threads": torch.get_num_threads(),
        "frames": len(group.prefix.times),
        "questions": len(asked),
        "packed_seconds": cost.seconds,
        "packed_cpu_seconds": cost.cpu_seconds,
        "server_seconds": rival.cost.seconds,
        "server_cpu_seconds": rival.cost.cpu_seconds,
        "server_speedup": rival.cost.seconds / cost.seconds,
        "server_cpu_time_speedup": rival.cost.cpu_seconds / cost.cpu_seconds,
        "server_agreement": _share_equal(packed, rival.replies),
        "packed_anls": fmean(ours),
        "server_anls": fmean(theirs),
        "anls_difference_low": gap.ci_low,
        "anls_difference_high": gap.ci_high,
    }


def _measure(model: LocalModel, group: Group, asked: Sequence[Question]) -> dict[str, Any]:
    few = replace(group, prompts=group.prompts[:LOOPED])
    say(f"Timing {len(asked)} questions on {len(group.prefix.times)} frames, packed and in a loop.")
    loaded = model.checkpoint.load()
    # The first call pays for page faults and for compiling kernels. This one caches no features.
    one_frame = replace(group.prefix, parts=group.prefix.parts[:1])
    run_loop(loaded, replace(few, prefix=one_frame), few.prompts[:1])
    answers, alone, cost = _packed_and_alone(model, group)
    looped, loop_cost = run_loop(loaded, group, few.prompts)
    packed, loop = _replies(answers), _replies(looped)

    figures = {
        "model": model.source,
        **speeds(loaded, group, answers, cost, loop_cost),
        "agreement": _share_equal(packed, alone),
        "agreement_float32": None,
        "baseline_agreement": _share_equal(packed, loop),
        "packed_anls": _score(packed, asked),
        "one_at_a_time_anls": _score(alone, asked),
        "baseline_anls": _score(loop, asked),
        "packed_anls_on_baseline_questions": _score(packed[:LOOPED], asked),
    }
    if figures["agreement"] < AGREEMENT and loaded.hardware.dtype != torch.float32:
        del loaded  # Makes room for the larger weights.
        figures["agreement_float32"] = _agreement_in_float32(model, group)
    return figures


def _packed_and_alone(model: LocalModel, group: Group) -> tuple[list[Answer], list[str], Cost]:
    """The packed answers, the replies given one at a time, and what the packed ones cost."""
    engine, hardware = model.checkpoint.packed_engine(), model.checkpoint.hardware
    assert engine is not None
    packed, cost = answered(engine.answer([group]), hardware)
    alone, _ = answered(engine.answer([group], pack_tokens=1), hardware)
    return packed, _replies(alone), cost


def _agreement_in_float32(model: LocalModel, group: Group) -> float:
    """Shows whether rounding alone is why answers differ in half precision."""
    exact = LocalModel(
        model.source, revision=model.revision, device=model.device, precision="float32"
    )
    packed, alone, _ = _packed_and_alone(exact, group)
    return _share_equal(_replies(packed), alone)


def _replies(answers: Sequence[Answer]) -> list[str]:
    return [answer.reply for answer in answers]


def _share_equal(packed: Sequence[str], others: Sequence[str]) -> float:
    """`others` may be to the first few questions only."""
    return fmean(ours == theirs for ours, theirs in zip(packed, others, strict=False))


def _score(replies: Sequence[str], asked: Sequence[Question]) -> float:
    return fmean(_scores(replies, asked))


def _scores(replies: Sequence[str], asked: Sequence[Question]) -> list[float]:
    pairs = zip(replies, asked, strict=False)
    return [anls(reply.rstrip("."), [question.answer]) for reply, question in pairs]
