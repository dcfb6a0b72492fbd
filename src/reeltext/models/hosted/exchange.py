"""What passes between the hosted model and a provider's client."""

import base64
from collections.abc import Mapping
from dataclasses import astuple, dataclass, field
from functools import cached_property
from typing import Any, Protocol

from reeltext import limits
from reeltext.models.clips import Clip
from reeltext.models.protocol import Status

CONNECT_SECONDS = 5.0


@dataclass(frozen=True)
class Picture:
    """One frame, as JPEG."""

    jpeg: bytes = field(repr=False)

    @cached_property
    def base64(self) -> str:
        return base64.b64encode(self.jpeg).decode()


Part = Picture | Clip | str
"""A piece of the user's turn. Only a provider with a `video` rule is ever given a clip."""


@dataclass(frozen=True, kw_only=True)
class Call:
    """One request, in no provider's format."""

    prefix: tuple[Part, ...]
    text: str
    max_tokens: int
    schema: Mapping[str, Any] | None
    cache_key: str | None
    """Names the prefix, where other calls share it and it is long enough to be cached."""
    mark_cache: bool
    """Whether to put a cache breakpoint at the end of the prefix."""

    @property
    def clip(self) -> Clip | None:
        return next((part for part in self.prefix if isinstance(part, Clip)), None)


@dataclass(frozen=True)
class Tokens:
    """The use that a provider reports."""

    input: int
    """The whole input, with what was read from the cache or written to it."""
    output: int
    """The whole output, with hidden reasoning."""
    cache_read: int = 0
    cache_written: int = 0
    reasoning: int = 0

    @property
    def plausible(self) -> bool:
        counts = astuple(self)
        in_range = all(type(n) is int and 0 <= n <= limits.REQUEST_TOKENS for n in counts)
        return in_range and max(self.cache_read, self.cache_written) <= self.input


@dataclass(frozen=True)
class Response:
    """A provider's reply, in no provider's format."""

    status: Status
    text: str = ""
    detail: str = ""
    tokens: Tokens | None = None
    reasoning: str = ""
    served_by: str = ""
    """The name of the model that replied."""
    tier: str | None = None
    """The service tier that served the request, where the provider says."""


class Rejected(Exception):
    """The server sent an HTTP error. Its body may echo the key."""

    def __init__(self, code: int, body: object, headers: Mapping[str, str]) -> None:
        super().__init__(code)
        self.code = code
        self.body = body
        self.headers = headers


class Unanswered(Exception):
    """The connection failed, or the reply did not come in time."""

    def __init__(self, cause: BaseException | None) -> None:
        import httpx2  # Slow to import, and needed only once an SDK has.

        super().__init__()
        self.timed_out = isinstance(cause, httpx2.ReadTimeout | httpx2.WriteTimeout)
        self.may_have_arrived = not isinstance(
            cause, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError
        )


class UploadFailed(Exception):
    """A clip could not be uploaded, so its request was never sent. The cause says why."""


class Oversized(Exception):
    """The server sent more than the limit on a response."""


class Client(Protocol):
    """One provider's SDK, with its own retries switched off. Shared between threads."""

    def send(self, call: Call) -> Response:
        """Ask once. Raises `Rejected`, `Unanswered`, `Oversized` or `UploadFailed`."""

    def close(self) -> None: ...
