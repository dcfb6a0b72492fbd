"""Uploads clips to Gemini's Files API, each once."""

import hashlib
import io
import threading
import time
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

from reeltext.models.clips import Clip

if TYPE_CHECKING:
    from google.genai import Client, types

_POLL_SECONDS = 0.5
_LEAST_LIFE_LEFT = timedelta(hours=6)
"""Google deletes a file after 48 hours, which must not happen between a window's questions."""
_NOT_THERE = {403, 404}


class GeminiFiles:
    """The clips that have been uploaded to Gemini under one key.

    A file is named by its content, so later tasks and runs find it while Google keeps it.
    """

    def __init__(self, sdk: "Client", key: str, patience_seconds: float) -> None:
        self._sdk = sdk
        self._salt = key.encode()
        self._patience_seconds = patience_seconds
        self._files: dict[str, types.File] = {}
        self._locks: dict[str, threading.Lock] = defaultdict(threading.Lock)

    def uri_of(self, clip: Clip) -> str:
        """The address of a clip that is ready for use. Raises the SDK's errors, or ValueError."""
        # With the key in it, a name cannot be one that another account has taken.
        name = "files/" + hashlib.sha256(self._salt + clip.mp4).hexdigest()[:40]
        with self._locks[name]:
            if not _is_usable(self._files.get(name)):
                self._files[name] = self._processed(self._found(name) or self._upload(name, clip))
            return str(self._files[name].uri)

    def _found(self, name: str) -> "types.File | None":
        from google.genai import errors

        try:
            file = self._sdk.files.get(name=name)
        except errors.ClientError as error:
            if error.code in _NOT_THERE:
                return None
            raise
        if _is_usable(file):
            return file
        self._sdk.files.delete(name=name)
        return None

    def _upload(self, name: str, clip: Clip) -> "types.File":
        return self._sdk.files.upload(
            file=io.BytesIO(clip.mp4), config={"name": name, "mime_type": "video/mp4"}
        )

    def _processed(self, file: "types.File") -> "types.File":
        deadline = time.monotonic() + self._patience_seconds
        while file.state == "PROCESSING" and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
            file = self._sdk.files.get(name=str(file.name))
        if file.state != "ACTIVE":
            cause = file.error.message if file.error else "it was not processed in time"
            raise ValueError(f"Gemini did not take the video: {cause}")
        return file


def _is_usable(file: "types.File | None") -> bool:
    if file is None or file.state == "FAILED":
        return False
    return not file.expiration_time or file.expiration_time > datetime.now(UTC) + _LEAST_LIFE_LEFT
