"""One run's use of a server: pacing, retries, metering, and hiding the key from its replies."""

import random
import threading
import time
from dataclasses import dataclass, replace
from typing import Literal

from reeltext import limits
from reeltext.errors import ReeltextError
from reeltext.models.hosted import pricing, providers, rejections
from reeltext.models.hosted.exchange import (
    Call,
    Oversized,
    Rejected,
    Response,
    Unanswered,
    UploadFailed,
)
from reeltext.models.hosted.pacing import Pacer
from reeltext.models.metering import Meter
from reeltext.models.protocol import Usage
from reeltext.models.spec import HostedSpec

_LONGEST_WAIT = 120.0
_LOST_IN_A_ROW = 3
"""After this many requests have used up their retries with no reply between, the server is down."""
_SHORTEST_SECRET = 8
"""A shorter key is a placeholder, such as `EMPTY`, which a reply may hold by chance."""


@dataclass(frozen=True)
class _Setback:
    """An attempt that brought no reply."""

    kind: Literal["throttled", "failing", "timeout", "unreachable", "fatal"]
    detail: str
    wait: float | None = None


_PAST_THE_CAP = "past the spending cap"
_MALFORMED = (ValueError, TypeError, AttributeError, LookupError, RecursionError)
"""The SDKs pass on whatever came with HTTP 200, such as a proxy's sign-in page."""
_FAILURES = (Rejected, Unanswered, Oversized, UploadFailed, *_MALFORMED)
_LONGEST_NAME = 200


class Connection:
    """Sends a model's requests, with pacing and retries."""

    def __init__(self, spec: HostedSpec, pacer: Pacer, meter: Meter) -> None:
        self._spec = spec
        self._meter = meter
        self._pacer = pacer
        self._client = providers.provider_of(spec.provider).connect(spec, providers.read_key(spec))
        self._stopped = threading.Event()
        self._lock = threading.Lock()
        self._replies = 0
        self._lost = 0
        self.given_up: str | None = None
        """Why nothing more is sent, once that is so."""

    def stop(self, why: str = "the run was stopped") -> None:
        """Wake every waiting request, and send no more."""
        self.given_up = self.given_up or f"not asked: {why}"
        self._stopped.set()

    def close(self) -> None:
        self.stop()
        self._client.close()

    def ask(self, key: str, call: Call, estimate: Usage) -> tuple[Response, float]:
        """The reply to the prompt `key`, and the seconds that its last attempt took.

        Every attempt is put to the meter first. Raises only what no retry can mend.
        """
        failures, detail = 0, ""
        replies_seen = self._replies
        while self._take_turn(estimate.input_tokens + estimate.output_tokens):
            if not self._meter.begin(key, estimate.usd):
                cause = f"{detail}, and a retry is {_PAST_THE_CAP}" if detail else _PAST_THE_CAP
                return Response("error", detail=cause), 0.0
            began = time.perf_counter()
            outcome = self._attempt(key, call)
            if isinstance(outcome, Response):
                return self._received(outcome), time.perf_counter() - began
            detail = self._safe(outcome.detail)
            if outcome.kind == "fatal":
                self.stop()
                raise ReeltextError(f"{self._spec.model}: {detail}")
            # Being throttled while others get through is a queue, not a failure.
            failures += outcome.kind != "throttled" or self._replies == replies_seen
            replies_seen = self._replies
            if outcome.wait is not None and outcome.wait > _LONGEST_WAIT:
                self.stop(f"the server asked for a pause of {outcome.wait:.0f} s")
            elif failures <= self._retries(outcome):
                self._back_off(outcome, failures)
                continue
            self._count_lost(outcome, detail)
            return Response("error", detail=detail), 0.0
        return Response("error", detail=self.given_up or ""), 0.0

    def _take_turn(self, tokens: int) -> bool:
        while not self._stopped.is_set() and (wait := self._pacer.claim(tokens)):
            self._stopped.wait(wait)
        return not self._stopped.is_set()

    def _attempt(self, key: str, call: Call) -> Response | _Setback:
        """Send once, and settle the attempt if its cost is then known."""
        try:
            reply = self._client.send(call)
        except _FAILURES as failure:
            if not _may_be_billed(failure):
                self._meter.settle(key, 0.0)
            return self._meaning_of(failure)
        if not (reply.tokens and reply.tokens.plausible and reply.tokens.input):
            return replace(reply, tokens=None)
        self._meter.settle(key, pricing.dollars(self._spec, reply.tokens, reply.tier))
        return reply

    def _meaning_of(self, failure: BaseException | None) -> Response | _Setback:
        match failure:
            case UploadFailed(__cause__=Rejected() | Unanswered()):
                return self._meaning_of(failure.__cause__)
            case UploadFailed():
                return _Setback("failing", f"the upload failed: {failure.__cause__}")
            case Rejected():
                if advice := rejections.fatal_advice(failure, self._spec):
                    return _Setback("fatal", advice)
                meaning, detail = rejections.meaning(failure), rejections.describe(failure)
                if meaning == "throttled" or meaning == "failing":
                    return _Setback(meaning, detail, rejections.retry_after(failure))
                return Response(meaning, detail=detail)
            case Oversized():
                most = limits.RESPONSE_BYTES >> 20
                return Response("error", detail=f"the response is over the limit of {most} MiB")
            case Unanswered(timed_out=True):
                limit = f"timeout_seconds = {self._spec.timeout_seconds:g}"
                return _Setback("timeout", f"no reply in time ({limit})")
            case Unanswered():
                server = providers.address(self._spec) or self._spec.provider
                return _Setback("unreachable", f"no connection to {server}")
        return _Setback("failing", f"the reply is not in the API's format: {failure}")

    def _retries(self, setback: _Setback) -> int:
        if self._lost >= _LOST_IN_A_ROW:
            return 0
        # A time-out is slow and may be billed; a server never reached is most likely not running.
        doubtful = setback.kind == "timeout" or (
            setback.kind == "unreachable" and not self._replies
        )
        return min(self._spec.retries, 2) if doubtful else self._spec.retries

    def _back_off(self, setback: _Setback, failures: int) -> None:
        doubled = min(self._spec.backoff_seconds * 2 ** max(failures - 1, 0), _LONGEST_WAIT / 2)
        wait = doubled * random.uniform(0.75, 1.25) if setback.wait is None else setback.wait
        if setback.kind == "throttled":
            self._pacer.pause(wait)
        else:
            self._stopped.wait(wait)

    def _count_lost(self, setback: _Setback, detail: str) -> None:
        with self._lock:
            self._lost += 1
        # A few bad requests can cause a run of HTTP 500s, so the rest still get one try each.
        if self._lost >= _LOST_IN_A_ROW and setback.kind != "failing":
            self.stop(detail)

    def _received(self, reply: Response) -> Response:
        with self._lock:
            self._replies += 1
            self._lost = 0
        key = providers.read_key(self._spec)
        text, thought = (
            words.replace(key, "[key]") if len(key) >= _SHORTEST_SECRET else words
            for words in (reply.text, reply.reasoning)
        )
        most, name = limits.REPLY_CHARACTERS, self._safe(str(reply.served_by or ""))
        if name.startswith("/"):  # llama.cpp gives its file's path, which an export must not hold.
            name = name.rpartition("/")[2]
        reply = replace(reply, reasoning=thought[:most].strip(), served_by=name[:_LONGEST_NAME])
        if len(text) > most:
            cause = f"cut at the limit of {most:,} characters"
            return replace(reply, status="truncated", text=text[:most], detail=cause)
        return replace(reply, text=text, detail=self._safe(reply.detail))

    def _safe(self, message: str) -> str:
        """One short line without the key. A long one loses its middle, as a fix comes last."""
        if key := providers.read_key(self._spec):
            message = message.replace(key, "[key]")
        line = " ".join(message.split())
        return line if len(line) <= 400 else f"{line[:300]} … {line[-97:]}"


def _may_be_billed(failure: Exception) -> bool:
    match failure:
        case Rejected():
            return rejections.may_be_billed(failure)
        case Unanswered():
            return failure.may_have_arrived
    return not isinstance(failure, UploadFailed)
