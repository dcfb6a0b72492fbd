"""Frames for the pages. Clips are sent as frames too, so that any codec plays in any browser."""

import base64
import io
import json
from collections.abc import Iterator, Sequence
from itertools import chain

from PIL.Image import Image
from starlette.responses import Response, StreamingResponse

from reeltext.models.protocol import FrameSource

CLIP_FPS = 8
_STILL_SIDE = 1920
_CLIP_SIDE = 960
_KEYED_BY_CONTENT = {"Cache-Control": "private, max-age=86400, immutable"}


def still(video: FrameSource, time: float) -> Response:
    [frame] = video.frames_at([time], _STILL_SIDE)
    jpeg = _jpeg(frame, quality=92, subsampling=0)
    return Response(jpeg, media_type="image/jpeg", headers=_KEYED_BY_CONTENT)


def clip(video: FrameSource, times: Sequence[float]) -> Response:
    """The frames as JSON lines, which a page plays as they arrive."""
    lines = _json_lines(video, times)
    # Once the stream has begun, an unreadable file can no longer be reported.
    first = next(lines, "")
    return StreamingResponse(chain([first], lines), media_type="application/x-ndjson")


def _json_lines(video: FrameSource, times: Sequence[float]) -> Iterator[str]:
    for time, frame in zip(times, video.frames_at(times, _CLIP_SIDE), strict=True):
        data = base64.b64encode(_jpeg(frame, quality=80)).decode()
        yield json.dumps({"time": time, "url": f"data:image/jpeg;base64,{data}"}) + "\n"


def _jpeg(frame: Image, **settings: int) -> bytes:
    file = io.BytesIO()
    frame.save(file, "JPEG", **settings)
    return file.getvalue()
