"""Keep one model's weights loaded for the whole process, since each run makes its models anew."""

import gc
from dataclasses import dataclass, replace

from transformers.utils import logging

from reeltext.method.scheme import PLAIN, Scheme
from reeltext.metrics.reasoning import split_reasoning
from reeltext.models.local.failures import explaining_failures
from reeltext.models.local.families.base import Family, Network
from reeltext.models.local.hardware import Hardware
from reeltext.models.local.tuning import Tuning
from reeltext.models.protocol import Answer, Prefix, Usage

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

    def engine(self, path: str, prefix: Prefix) -> str:
        """How a prefix was run, such as `packed, cpu, float32, silent video at 0.5 fps`."""
        notes = [path, str(self.hardware)]
        if prefix.clip_seconds:
            notes.append(f"silent video at {len(prefix.times) / prefix.clip_seconds:.3g} fps")
        if self.family.thinking:
            notes.append(f"thinking {self.family.effort or 'on'}")
        return ", ".join(notes)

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
    """A model's weights, loaded unless they already are.

    `fingerprint` covers tuning and thinking.
    """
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
    """Load a private copy of the weights, which may be changed. The resident ones are freed."""
    _resident.clear()
    gc.collect()
    logging.disable_progress_bar()
    with explaining_failures(family.folder):
        network = family.load(hardware.dtype).to(hardware.device).eval()
    if hardware.openvino:
        family.compile_tower(network)
    return Loaded(family, network, hardware)
