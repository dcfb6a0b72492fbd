"""What every provider's HTTP client is held to."""

import time
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

from reeltext import limits
from reeltext.models.hosted.exchange import Oversized
from reeltext.models.spec import HostedSpec

if TYPE_CHECKING:
    import httpx2


def client_options(spec: HostedSpec) -> dict[str, Any]:
    return {
        # On a redirect to another host, the frames and any key not in `Authorization` go along.
        "follow_redirects": False,
        "event_hooks": {"response": [partial(_bound, spec.timeout_seconds)]},
    }


def _bound(seconds: float, response: "httpx2.Response") -> None:
    """The SDKs read a whole body, however large, and their time-out is only for a silence."""
    import httpx2

    decoded, deadline = response.iter_bytes, time.monotonic() + seconds

    def bounded(chunk_size: int | None = None) -> Iterator[bytes]:
        size = 0
        for chunk in decoded(chunk_size):
            if (size := size + len(chunk)) > limits.RESPONSE_BYTES:
                raise Oversized
            if time.monotonic() > deadline:
                raise httpx2.ReadTimeout("The reply does not end.", request=response.request)
            yield chunk

    response.iter_bytes = bounded  # type: ignore[method-assign]
    response.read()
    del response.iter_bytes
