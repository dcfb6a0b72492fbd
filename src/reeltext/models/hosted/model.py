"""A model behind an API."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

from reeltext.errors import ReeltextError
from reeltext.files import content_key
from reeltext.metrics.reasoning import split_reasoning, without_reasoning
from reeltext.models.hosted.connection import Connection
from reeltext.models.hosted.dispatch import Done, Job, dispatch
from reeltext.models.hosted.exchange import Call, Response
from reeltext.models.hosted.pacing import Pacer
from reeltext.models.hosted.pictures import Encoded, encode
from reeltext.models.hosted.providers import address, lacks
from reeltext.models.hosted.refusals import is_refusal
from reeltext.models.hosted.sizing import Sizing
from reeltext.models.hosted.thinking import waits_for_a_thought
from reeltext.models.protocol import Answer, Group, Prefix, Prompt, Status, Usage
from reeltext.models.spec import HostedSpec

__all__ = ["HostedModel", "fingerprint", "lacks"]

_EASY = "Reply with the one word OK."


def fingerprint(spec: HostedSpec) -> str:
    """A key for all that can change an answer to the same frames and prompt."""
    return content_key(
        spec.provider,
        spec.model,
        address(spec),
        spec.temperature,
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


class HostedModel:
    """A model behind an API."""

    def __init__(self, spec: HostedSpec) -> None:
        self._spec = spec
        self._sizing = Sizing(spec)
        self._pacer = Pacer(spec.requests_per_minute, spec.tokens_per_minute)
        self._thinks: bool | None = None if waits_for_a_thought(spec) else True
        """Whether replies get room to think. None until a reply has told."""

    def fits(self, group: Group) -> bool:
        return self._sizing.fits(group)

    def estimate(self, group: Group) -> list[Usage]:
        return self._sizing.estimate(group)

    def answer(self, groups: Iterable[Group]) -> Iterator[dict[str, Answer]]:
        waiting = (group for group in groups if group.prompts)
        if (first := next(waiting, None)) is None:
            return
        if missing := lacks(self._spec):
            raise ReeltextError(f"{self._spec.model} lacks {missing}.")
        with closing(Connection(self._spec, self._pacer)) as connection:
            jobs = (partial(self._open, connection, group) for group in chain([first], waiting))
            yield from dispatch(jobs, self._spec.concurrency, connection.stop)

    def _open(self, connection: Connection, group: Group) -> Done:
        """Encode a group's frames, and plan its requests."""
        if connection.given_up:
            return _all_failed(group, connection.given_up)
        sizing = self._sizing
        try:
            encoded = encode(group.prefix, sizing.max_side(group.prefix), sizing.frame_bytes(group))
        except (ReeltextError, OSError) as error:
            return _all_failed(group, str(error))
        cache_key = _cache_key(group.prefix) if sizing.shares_cache(group) else None
        shared = _Shared(connection, encoded, cache_key, sizing.marks_cache(group))
        first, *rest = (
            partial(self._ask, shared, prompt, estimate)
            for prompt, estimate in zip(group.prompts, self.estimate(group), strict=True)
        )
        # A prefix is cached only once a request has ended, so those sent with it would all miss.
        return Done(then=[partial(_alone_before, first, rest)] if cache_key else [first, *rest])

    def _ask(self, shared: _Shared, prompt: Prompt, estimate: Usage) -> Done:
        call = Call(
            prefix=shared.encoded.parts,
            text=prompt.text,
            max_tokens=estimate.output_tokens,
            schema=prompt.schema if self._spec.json_schema else None,
            cache_key=shared.cache_key,
            mark_cache=shared.mark_cache,
        )
        reply, seconds = self._send(shared.connection, call, prompt.max_tokens, estimate)
        status, detail = _verdict(reply)
        if reply.tokens:
            usage = self._sizing.usage(reply.tokens)
        else:
            # A server that reports no use must still count against the spending cap.
            usage = estimate if reply.status in {"ok", "truncated"} else Usage()
        quality = shared.encoded.quality
        answer = Answer(
            status,
            reply="" if status == "error" else reply.text.strip(),
            detail=detail,
            usage=usage,
            seconds=seconds,
            view_size=shared.encoded.size,
            engine=self._spec.provider + (f", jpeg {quality}" if quality else ""),
            reasoning=reply.reasoning,
        )
        return Done({prompt.key: answer})

    def _send(
        self, connection: Connection, call: Call, limit: int, estimate: Usage
    ) -> tuple[Response, float]:
        """A free server's model keeps to the task's `limit`, unless it turns out to think."""
        tokens = estimate.input_tokens + estimate.output_tokens
        if self._thinks:
            return connection.ask(call, tokens)
        short, seconds = connection.ask(replace(call, max_tokens=limit), tokens)
        if short.status != "truncated":
            return short, seconds
        if _shows_thought(short):
            self._thinks = True
        elif self._thinks is None and short.tokens and short.tokens.output >= limit:
            # A thought that the chat template opened looks like any reply until it closes.
            easy = replace(call, prefix=(), text=_EASY, schema=None, mark_cache=False)
            self._thinks = _shows_thought(connection.ask(easy, tokens)[0]) or bool(self._thinks)
        return connection.ask(call, tokens) if self._thinks else (short, seconds)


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


def _alone_before(first: Job, rest: list[partial[Done]]) -> Done:
    return Done(first().answers, then=rest)


def _all_failed(group: Group, why: str) -> Done:
    return Done({prompt.key: Answer("error", detail=why) for prompt in group.prompts})


def _cache_key(prefix: Prefix) -> str:
    return content_key(prefix.video and prefix.video.key, repr(prefix.parts), prefix.max_side)
