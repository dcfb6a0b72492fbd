"""A group's size in pixels, bytes, tokens and dollars, worked out without decoding it."""

import json
import re
from dataclasses import replace
from math import ceil, inf

from reeltext.models.hosted import image_tokens, pricing, thinking
from reeltext.models.hosted.exchange import Tokens
from reeltext.models.hosted.generations import charges_for_cache_writes
from reeltext.models.hosted.providers import VideoRule, limits_of, provider_of
from reeltext.models.protocol import Group, Prefix, Prompt, Usage
from reeltext.models.spec import HostedSpec

_MIN_CACHED_TOKENS = 1024
_CONTEXT_FOR_THINKING = 1 / 8
"""The most that frames give up for thinking that the model's file has not sized."""
_TURN_TOKENS = 16
_IMAGE_MARKER_TOKENS = 4
_JPEG_BYTES_PER_PIXEL = 0.15
"""What video frames need to stay legible. Busier frames are compressed harder to keep to it."""
_PART_BYTES = 128
_BODY_BYTES = 2048


def text_tokens(text: str) -> int:
    """A high guess for any tokenizer: three letters to a token, and every other byte its own."""
    others = len(re.sub(r"[A-Za-z ]+", "", text).encode(errors="replace"))
    return others + ceil((len(text.encode(errors="replace")) - others) / 3)


def frame_size(prefix: Prefix, max_side: int) -> tuple[int, int]:
    """The width and height of a prefix's frames, once shrunk to `max_side`."""
    if prefix.video is None or not prefix.times:
        return 0, 0
    width, height = prefix.video.size
    longest = max(width, height)
    side = min(longest, max_side)
    return ceil(width * side / longest), ceil(height * side / longest)


class Sizing:
    """The tokens, bytes and dollars of a model's requests."""

    def __init__(self, spec: HostedSpec) -> None:
        self._spec = spec
        self._provider = provider_of(spec.provider)
        self._limits = limits_of(spec)
        self._room = thinking.room(spec)

    def max_side(self, prefix: Prefix) -> int:
        side = min(prefix.max_side, self._limits.image_side or prefix.max_side)
        many = self._provider.many_images
        if many and len(prefix.times) > many[0] and self._spec.limits.image_side is None:
            return min(side, many[1])
        return side

    def video_rule(self, prefix: Prefix) -> VideoRule | None:
        """The provider's rule, if the prefix is given as a video."""
        return self._provider.video if prefix.clip_seconds else None

    def frame_bytes(self, group: Group) -> float:
        """The most that each frame's JPEG may take, before base64 makes it a third larger."""
        if (video := self.video_rule(group.prefix)) and video.uploaded:
            return inf
        texts = [part for part in group.prefix.parts if isinstance(part, str)]
        texts += filter(None, [self._spec.system_prompt])
        prompt = max((len(json.dumps([p.text, _schema_text(p)])) for p in group.prompts), default=0)
        rest = _BODY_BYTES + _PART_BYTES * len(group.prefix.parts) + len(json.dumps(texts)) + prompt
        room = (self._limits.request_megabytes or inf) * 1e6 - rest
        share = room / max(len(group.prefix.times), 1)
        return min(share, (self._limits.image_megabytes or inf) * 1e6) * 3 / 4

    def fits(self, group: Group) -> bool:
        width, height = frame_size(group.prefix, self.max_side(group.prefix))
        longest = max((t.input + t.output for t in self._tokens(group, billed=False)), default=0)
        return (
            len(group.prefix.times) <= (self._limits.images or inf)
            and width * height * _JPEG_BYTES_PER_PIXEL <= self.frame_bytes(group)
            and longest <= (self._limits.context_tokens or inf)
        )

    def shares_cache(self, group: Group) -> bool:
        """Whether a provider's cache could serve the group's later prompts."""
        long_enough = self._prefix_tokens(group.prefix, billed=False) >= _MIN_CACHED_TOKENS
        return long_enough and len(group.prompts) > 1

    def marks_cache(self, group: Group) -> bool:
        chosen = self._spec.cache_breakpoint
        wanted = charges_for_cache_writes(self._spec) if chosen is None else chosen
        return wanted and self.shares_cache(group)

    def estimate(self, group: Group) -> list[Usage]:
        """Each prompt's worst case: a reply of full length, and a cache written but never read."""
        may_write = self._spec.provider != "anthropic" or self.marks_cache(group)
        usages = []
        for tokens in self._tokens(group, billed=True):
            plain = replace(tokens, output=pricing.most_output_tokens(self._spec, tokens.output))
            written = replace(plain, cache_written=plain.input if may_write else 0)
            usd = max(pricing.dollars(self._spec, case) for case in (plain, written))
            usages.append(Usage(tokens.input, tokens.output, usd, tokens.reasoning))
        return usages

    def usage(self, tokens: Tokens, served_tier: str | None = None) -> Usage:
        """The tokens that a provider reported, with their cost."""
        usd = pricing.dollars(self._spec, tokens, served_tier)
        return Usage(tokens.input, tokens.output, usd, tokens.reasoning)

    def _prefix_tokens(self, prefix: Prefix, *, billed: bool) -> int:
        text = sum(text_tokens(part) for part in prefix.parts if isinstance(part, str))
        text += text_tokens(self._spec.system_prompt or "")
        if not prefix.times:
            return text
        model, image = self._spec.model, self._spec.tokens_per_image
        if image is None:
            video = self.video_rule(prefix)
            rule = video.frame_tokens if video else self._provider.image_tokens
            image = rule(model, *frame_size(prefix, self.max_side(prefix)))
            image = image_tokens.billed(model, image) if billed else image
        return text + len(prefix.times) * (image + _IMAGE_MARKER_TOKENS)

    def _tokens(self, group: Group, *, billed: bool) -> list[Tokens]:
        shared = _TURN_TOKENS + self._prefix_tokens(group.prefix, billed=billed)
        held = _TURN_TOKENS + self._prefix_tokens(group.prefix, billed=False) if billed else shared
        counts = []
        for prompt in group.prompts:
            own = text_tokens(prompt.text + _schema_text(prompt))
            room = self._room_beside(held + own + prompt.max_tokens)
            counts.append(Tokens(shared + own, prompt.max_tokens + room, reasoning=room))
        return counts

    def _room_beside(self, tokens: int) -> int:
        context = self._limits.context_tokens
        if context is None or self._spec.reasoning_tokens is not None:
            return self._room
        return min(self._room, max(context - tokens, int(context * _CONTEXT_FOR_THINKING)))


def _schema_text(prompt: Prompt) -> str:
    return json.dumps(dict(prompt.schema)) if prompt.schema else ""
