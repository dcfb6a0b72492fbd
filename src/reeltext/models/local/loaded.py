"""Keep one model's weights loaded for the whole process, since each run makes its models anew."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from safetensors import SafetensorError
from transformers.utils import logging

from reeltext.errors import ReeltextError
from reeltext.method.scheme import PLAIN, Scheme
from reeltext.metrics.reasoning import split_reasoning
from reeltext.models.local.families.base import Family, Network
from reeltext.models.local.hardware import Hardware, is_out_of_memory
from reeltext.models.local.tuning import Tuning
from reeltext.models.protocol import Answer, Usage

_resident: dict[tuple[str, Hardware], "Loaded"] = {}


@dataclass(frozen=True)
class Loaded:
    """A model's weights in memory, with its family and position scheme."""

    family: Family
    network: Network
    hardware: Hardware
    scheme: Scheme = PLAIN

    @property
    def stop_ids(self) -> list[int]:
        return self.family.stop_ids(self.network)

    def read_reply(self, ids: list[int], input_tokens: int) -> Answer:
        """A reply that does not end in a stop token was cut at its limit."""
        ended = ids[-1] in self.stop_ids
        text = self.family.words_of(ids[:-1] if ended else ids)
        thought = self.family.tokenizer.tokenize(split_reasoning(text)[0])
        return Answer(
            "ok" if ended else "truncated",
            text,
            detail="" if ended else f"cut at {len(ids)} tokens",
            usage=Usage(input_tokens, len(ids), reasoning_tokens=min(len(thought), len(ids))),
        )


def load(
    family: Family, fingerprint: str, hardware: Hardware, tuning: Tuning | None = None
) -> Loaded:
    """`fingerprint` covers the tuning and the thinking too."""
    key = (fingerprint, hardware)
    if key not in _resident:
        loaded = load_apart(family, hardware)
        if tuning:
            from reeltext.method import lora

            lora.load(loaded.network, tuning.folder)
            loaded = replace(loaded, scheme=tuning.scheme)
        _resident[key] = loaded
    return _resident[key]


def load_apart(family: Family, hardware: Hardware) -> Loaded:
    """Weights that nobody else is given, so they may be changed. The resident ones make room."""
    _resident.clear()
    gc.collect()
    logging.disable_progress_bar()
    with explaining_failures(family.folder):
        network = family.load(hardware.dtype).to(hardware.device).eval()
    if hardware.openvino:
        family.compile_tower(network)
    return Loaded(family, network, hardware)


@contextmanager
def explaining_failures(folder: Path) -> Iterator[None]:
    """Turn what transformers raises for a folder that it cannot use into one line."""
    try:
        yield
    except (ImportError, MemoryError, OSError, RuntimeError, SafetensorError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        if is_out_of_memory(error):
            fix = "choose a smaller model or a lower precision"
        elif "trust_remote_code" in str(error):
            cause = "it needs its own code, which is never run"
            fix = 'serve it, and use provider = "openai-compatible"'
        else:
            fix = "it must be a whole transformers model that takes images and text"
        raise ReeltextError(f"Cannot load {folder}: {cause}; {fix}.") from error
