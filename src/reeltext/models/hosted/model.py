"""A model behind an API."""

import re
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain

from reeltext.errors import ReeltextError
from reeltext.files import content_key
from reeltext.metrics.reasoning import split_reasoning, without_reasoning
from reeltext.models.hosted import overflow, thinking
from reeltext.models.hosted.connection import Connection
from reeltext.models.hosted.dispatch import Job, JobResult, dispatch
from reeltext.models.hosted.exchange import Call, Response
from reeltext.models.hosted.pacing import Pacer
from reeltext.models.hosted.pictures import Encoded, encode
from reeltext.models.hosted.providers import address, lacks
from reeltext.models.hosted.refusals import is_refusal
from reeltext.models.hosted.sizing import Sizing
from reeltext.models.metering import Meter, Unmetered
from reeltext.models.protocol import Answer, Group, Prefix, Prompt, Status, Usage
from reeltext.models.spec import HostedSpec

__all__ = ["HostedModel", "fingerprint", "lacks"]

_EASY = "Reply with the one word OK."
_ASKS_FOR_SECONDS = re.compile(r"\btime in seconds\b", re.IGNORECASE)
_SAME_SIZE = 0.98
"""A request with this share of the tokens of one that overflowed is taken to overflow too."""


def fingerprint(spec: HostedSpec) -> str:
    """A key for all that can change an answer to the same frames and prompt."""
    return content_key(
        spec.provider,
        spec.model,
        address(spec),
        thinking.temperature(spec) or spec.temperature,
        spec.reasoning_tokens or 0,
        spec.json_schema,
        spec.options,
        # Answers that were paid for before there was such a setting are stored without it.
        *([] if spec.thinking == "auto" else [spec.thinking]),
    )


@dataclass(frozen=True)
class _Shared:
    """What the prompts of a group have in common."""

    connection: Connection
    encoded: Encoded
    cache_key: str | None
    mark_cache: bool
    prefix: Prefix
    overflows: list[tuple[int, Answer]] = field(default_factory=list)
    """The estimated tokens and the answer of each request that the server had no room for."""


class HostedModel:
    """A model behind an API."""

    def __init__(self, spec: HostedSpec) -> None:
        self._spec = spec
        self._sizing = Sizing(spec)
        self._pacer = Pacer(spec.requests_per_minute, spec.tokens_per_minute)
        self._thinks: bool | None = None if thinking.waits_for_a_thought(spec) else True
        """Whether replies get room to think. None until a reply has told."""

    def fits(self, group: Group) -> bool:
        return self._sizing.fits(group)

    def estimate(self, group: Group) -> list[Usage]:
        return self._sizing.estimate(group)

    def answer(
        self, groups: Iterable[Group], meter: Meter | None = None
    ) -> Iterator[dict[str, Answer]]:
        """See `Model`. Every attempt, retries included, is put to the `meter` first."""
        waiting = (group for group in groups if group.prompts)
        if (first := next(waiting, None)) is None:
            return
        if missing := lacks(self._spec):
            raise ReeltextError(f"{self._spec.model} lacks {missing}.")
        counted: Meter = meter or Unmetered()
        with closing(Connection(self._spec, self._pacer, counted)) as connection:
            jobs = (partial(self._open, connection, group) for group in chain([first], waiting))
            yield from dispatch(
                jobs, self._spec.concurrency, connection.stop, lambda: counted.is_untried
            )

    def _open(self, connection: Connection, group: Group) -> JobResult:
        """Encode a group's frames, and plan its requests."""
        if connection.given_up:
            return _all_failed(group, connection.given_up)
        sizing = self._sizing
        try:
            encoded = encode(group.prefix, sizing.max_side(group.prefix), sizing.frame_bytes(group))
        except (ReeltextError, OSError) as error:
            return _all_failed(group, str(error))
        cache_key = _cache_key(group.prefix) if sizing.shares_cache(group) else None
        shared = _Shared(connection, encoded, cache_key, sizing.marks_cache(group), group.prefix)
        first, *rest = (
            partial(self._ask, shared, prompt, estimate)
            for prompt, estimate in zip(group.prompts, self.estimate(group), strict=True)
        )
        # A prefix is cached only once a request has ended, so those sent with it would all miss.
        return JobResult(
            then=[partial(_alone_before, first, rest)] if cache_key else [first, *rest]
        )

    def _ask(self, shared: _Shared, prompt: Prompt, estimate: Usage) -> JobResult:
        size = estimate.input_tokens + estimate.output_tokens
        for too_large, answer in shared.overflows:
            if size >= _SAME_SIZE * too_large:
                return JobResult({prompt.key: answer})
        call = Call(
            prefix=shared.encoded.parts,
            text=self._text(shared.prefix, prompt),
            max_tokens=estimate.output_tokens,
            schema=prompt.schema if self._spec.json_schema else None,
            cache_key=shared.cache_key,
            mark_cache=shared.mark_cache,
        )
        reply, seconds = self._send(shared.connection, prompt, call, estimate)
        status, detail = _verdict(reply)
        if status == "overflow":
            fitting = overflow.frames_that_fit(detail, len(shared.prefix.times))
            answer = Answer(status, detail=detail, frames_that_fit=fitting)
            shared.overflows.append((size, answer))
            return JobResult({prompt.key: answer})
        if reply.tokens:
            usage = self._sizing.usage(reply.tokens, reply.tier)
        else:
            usage = estimate if reply.status in {"ok", "truncated"} else Usage()
        answer = Answer(
            status,
            reply="" if status == "error" else reply.text.strip(),
            detail=detail,
            usage=usage,
            seconds=seconds,
            view_size=shared.encoded.size,
            engine=self._engine(shared.encoded),
            reasoning=reply.reasoning,
            served_by=reply.served_by,
        )
        return JobResult({prompt.key: answer})

    def _text(self, prefix: Prefix, prompt: Prompt) -> str:
        video = self._sizing.video_rule(prefix)
        advised = video and _ASKS_FOR_SECONDS.search(prompt.text)
        return prompt.text + (video.time_advice if video and advised else "")

    def _engine(self, encoded: Encoded) -> str:
        """What the model was really given, such as `gemini, jpeg 90, thinking low`."""
        spec = self._spec
        least = f"thinking {thinking.level(spec)}" if thinking.thinks_though_off(spec) else ""
        return ", ".join(filter(None, [spec.provider, encoded.form, least]))

    def _send(
        self, connection: Connection, prompt: Prompt, call: Call, estimate: Usage
    ) -> tuple[Response, float]:
        """Ask a prompt. A free server's model gets room to think only once it is seen to think."""
        ask, limit = partial(connection.ask, prompt.key, estimate=estimate), prompt.max_tokens
        if self._thinks:
            return ask(call)
        short, seconds = ask(replace(call, max_tokens=limit))
        if short.status != "truncated":
            return short, seconds
        if _shows_thought(short):
            self._thinks = True
        elif self._thinks is None and short.tokens and short.tokens.output >= limit:
            # A thought that the chat template opened looks like any reply until it closes.
            easy = replace(call, prefix=(), text=_EASY, schema=None, mark_cache=False)
            self._thinks = _shows_thought(ask(easy)[0]) or bool(self._thinks)
        return ask(call) if self._thinks else (short, seconds)


def _shows_thought(reply: Response) -> bool:
    hidden = (reply.tokens and reply.tokens.reasoning) or (
        reply.status == "truncated" and not reply.text.strip()
    )
    return bool(hidden or reply.reasoning or without_reasoning(reply.text) != reply.text)


def _verdict(reply: Response) -> tuple[Status, str]:
    thought, words = split_reasoning(reply.text)
    if reply.status == "ok" and is_refusal(words):
        return "refused", "declined in its own words"
    if reply.status == "truncated" and not words.strip():
        return "truncated", "no answer within the reply limit; raise reasoning_tokens"
    if reply.status == "ok" and (thought or reply.reasoning) and not words.strip():
        return "truncated", "only reasoning, and no answer"
    return reply.status, reply.detail


def _alone_before(first: Job, rest: list[partial[JobResult]]) -> JobResult:
    return JobResult(first().answers, then=rest)


def _all_failed(group: Group, why: str) -> JobResult:
    return JobResult({prompt.key: Answer("error", detail=why) for prompt in group.prompts})


def _cache_key(prefix: Prefix) -> str:
    return content_key(prefix.video and prefix.video.key, repr(prefix.parts), prefix.max_side)
