"""The plain path: the model's own processor and `generate`, one prompt at a time.

It runs models that have no adapter, and is what the packed engine is checked against.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from time import perf_counter

import torch
from PIL import Image

from reeltext.models.local.attention import steady_kernels
from reeltext.models.local.failures import UNREADABLE, attempt, require_finite
from reeltext.models.local.families.base import Adapter, Family, Inputs, View
from reeltext.models.local.frames import decode, shots_of, turn_of, view_of
from reeltext.models.local.loaded import Loaded
from reeltext.models.local.sampler import Sampler
from reeltext.models.protocol import Answer, Group, Prefix, Prompt

Pictures = dict[float, Image.Image]


def answer_plainly(loaded: Loaded, groups: Iterable[Group]) -> Iterator[dict[str, Answer]]:
    for group in groups:
        view = view_of(loaded.family, group.prefix)
        # Without an adapter, the processor sizes the frames and does not say how.
        size_is_known = group.prefix.times and isinstance(loaded.family, Adapter)
        pictures = attempt(partial(pictures_of, group.prefix, view), *UNREADABLE)
        started = perf_counter()
        for prompt in group.prompts:
            if isinstance(pictures, Answer):
                answer = pictures
            else:
                answer = attempt(partial(_generate, loaded, group.prefix, prompt, pictures))
            yield {
                prompt.key: replace(
                    answer,
                    seconds=perf_counter() - started,
                    view_size=view.seen if size_is_known else None,
                    engine=loaded.engine("plain", group.prefix),
                )
            }
            started = perf_counter()


def count_plainly(family: Family, group: Group) -> list[int]:
    """Each prompt's input tokens, from what the processor makes of up to four blank frames."""
    blank = Image.new("RGB", view_of(family, group.prefix).given)

    def count(frames: int, text: str) -> int:
        kept = group.prefix.times[:frames]
        parts = (part for part in group.prefix.parts if isinstance(part, str) or part.time in kept)
        prefix = replace(group.prefix, parts=tuple(parts))
        return int(inputs_for(family, prefix, text, dict.fromkeys(kept, blank)).input_ids.shape[1])

    prefix_tokens = count(4, "")
    # Some processors tile a lone frame, and some pair a video's, so the second pair sets the rate.
    if (more := len(group.prefix.times) - 4) > 0:
        prefix_tokens += -(-more * (prefix_tokens - count(2, "")) // 2)
    texts = (family.tokenizer.tokenize(family.defuse(prompt.text)) for prompt in group.prompts)
    return [prefix_tokens + len(tokens) for tokens in texts]


def pictures_of(prefix: Prefix, view: View) -> Pictures:
    times = sorted(set(prefix.times))
    return dict(zip(times, decode(prefix, times, view), strict=True))


def inputs_for(family: Family, prefix: Prefix, text: str, pictures: Pictures) -> Inputs:
    view = view_of(family, prefix)
    turn = [
        family.defuse(part) if isinstance(part, str) else part
        for part in turn_of([*prefix.parts, text], view)
    ]
    shots = [[pictures[frame.time] for frame in shot] for shot in shots_of(turn)]
    return family.process(family.render(turn, view), shots, view)


@torch.inference_mode()
def _generate(loaded: Loaded, prefix: Prefix, prompt: Prompt, pictures: Pictures) -> Answer:
    inputs = inputs_for(loaded.family, prefix, prompt.text, pictures)
    sampling = [Sampler(prompt.key, prompt.temperature)] if prompt.temperature else []
    with steady_kernels():
        output = loaded.network.generate(
            **inputs.to(device=loaded.hardware.device, dtype=loaded.hardware.dtype),
            max_new_tokens=prompt.max_tokens,
            # A checkpoint's own defaults may sample or penalize.
            do_sample=False,
            num_beams=1,
            repetition_penalty=1.0,
            use_cache=True,
            logits_processor=[_checked, *sampling],
            eos_token_id=loaded.stop_ids,
            pad_token_id=loaded.stop_ids[0],
        )
    length = inputs["input_ids"].shape[1]
    return loaded.read_reply(output[0, length:].tolist(), length)


def _checked(_ids: torch.Tensor, logits: torch.Tensor) -> torch.Tensor:
    require_finite(logits.amax(dim=-1))
    return logits
