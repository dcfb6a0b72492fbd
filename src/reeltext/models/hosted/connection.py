"""One run's use of a server: retries, giving up, and keeping the key out of what it returns."""

import random
import threading
import time
from dataclasses import dataclass, replace
from typing import Literal

from reeltext import limits
from reeltext.errors import ReeltextError
from reeltext.models.hosted import providers, rejections
from reeltext.models.hosted.exchange import Call, Oversized, Rejected, Response, Unanswered
from reeltext.models.hosted.pacing import Pacer
from reeltext.models.spec import HostedSpec

_LONGEST_WAIT = 120.0
_LOST_IN_A_ROW = 3
"""After this many requests have used up their retries with no reply between, the server is down."""
_SHORTEST_SECRET = 8
"""A shorter key is a placeholder, such as `EMPTY`, which a reply may hold by chance."""


@dataclass(frozen=True)
class _Setback:
    kind: Literal["throttled", "failing", "timeout", "unreachable", "fatal"]
    detail: str
    wait: float | None = None


class Connection:
    """Sends a model's requests, with pacing and retries."""

    def __init__(self, spec: HostedSpec, pacer: Pacer) -> None:
        self._spec = spec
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

    def ask(self, call: Call, tokens: int) -> tuple[Response, float]:
        """A reply, and the seconds that its last attempt took. Raises only what is fatal."""
        failures = 0
        replies_seen = self._replies
        while self._take_turn(tokens):
            began = time.perf_counter()
            outcome = self._attempt(call)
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

    def _attempt(self, call: Call) -> Response | _Setback:
        try:
            return self._client.send(call)
        except Rejected as rejected:
            if advice := rejections.fatal_advice(rejected, self._spec):
                return _Setback("fatal", advice)
            meaning, detail = rejections.meaning(rejected), rejections.describe(rejected)
            if meaning == "throttled" or meaning == "failing":
                return _Setback(meaning, detail, rejections.retry_after(rejected))
            return Response(meaning, detail=detail)
        except Oversized:
            most = limits.RESPONSE_BYTES >> 20
            return Response("error", detail=f"the response is over the limit of {most} MiB")
        except Unanswered as unanswered:
            if unanswered.timed_out:
                limit = f"timeout_seconds = {self._spec.timeout_seconds:g}"
                return _Setback("timeout", f"no reply in time ({limit})")
            server = providers.address(self._spec) or self._spec.provider
            return _Setback("unreachable", f"no connection to {server}")
        except (ValueError, TypeError, AttributeError, LookupError, RecursionError) as error:
            # The SDKs pass on whatever came with HTTP 200, such as a proxy's sign-in page.
            return _Setback("failing", f"the reply is not in the API's format: {error}")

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
        most, tokens = limits.REPLY_CHARACTERS, reply.tokens
        believed = tokens if tokens and tokens.plausible else None
        reply = replace(reply, reasoning=thought[:most].strip(), tokens=believed)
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
