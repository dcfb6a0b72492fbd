"""A prefix's frames, as a family is to be shown them."""

from collections.abc import Iterator, Sequence

from PIL import Image, ImageOps

from reeltext.models.local.families.base import Family, Shot, Turn, View
from reeltext.models.protocol import Frame, Prefix

NO_VIEW = View((0, 0), (0, 0))


def view_of(family: Family, prefix: Prefix) -> View:
    """Worked out from the video's size: nothing is decoded."""
    if prefix.video is None or not prefix.times:
        return NO_VIEW
    width, height = prefix.video.size
    scale = min(1.0, prefix.max_side / max(width, height))
    size = max(1, round(width * scale)), max(1, round(height * scale))
    if prefix.clip_seconds:
        return family.video_view(size, prefix.slices, prefix.clip_seconds / len(prefix.times))
    return family.view(size, prefix.slices)


def decode(prefix: Prefix, times: Sequence[float], view: View) -> Iterator[Image.Image]:
    """The frames at ascending `times`, all at the size that their tokens were counted for."""
    if prefix.video is None or not times:
        return
    for image in prefix.video.frames_at(times, max(view.given)):
        yield image if image.size == view.given else ImageOps.pad(image, view.given)


def turn_of(parts: Sequence[Frame | str], view: View) -> Turn:
    """Group frames into shots, and join neighbouring texts, a line each."""
    turn: list[Shot | str] = []
    for part in parts:
        last = turn[-1] if turn else None
        if isinstance(part, Frame):
            if view.as_video and isinstance(last, tuple):
                turn[-1] = (*last, part)
            else:
                turn.append((part,))
        elif isinstance(last, str):
            turn[-1] = last + ("\n" if last[-1:].strip() else "") + part
        else:
            turn.append(part)
    return turn


def shots_of(turn: Turn) -> list[Shot]:
    return [part for part in turn if not isinstance(part, str)]
