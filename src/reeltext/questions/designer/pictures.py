"""The pictures that a designer and a checker are shown, each captioned with its time."""

from collections.abc import Sequence
from functools import cached_property

from reeltext.asking.collage import CAPTION_PIXELS, Layout, Page, Tile
from reeltext.asking.request import View
from reeltext.questions.designer.survey import Survey
from reeltext.text.boxes import height, width
from reeltext.text.span import Box

_MIN_SIDE_PIXELS, _MAX_SIDE_PIXELS = 1280, 1536
"""Small video is enlarged, since models read it better so. Services shrink what is larger."""
_OVERVIEW_TILES = 25


def caption_of(time: float) -> str:
    return f"{round(time, 1):g} s"


class Pictures:
    """Lays one video's moments out as pages, without their black bars."""

    def __init__(self, survey: Survey) -> None:
        self._survey = survey

    def sheet(self, times: Sequence[float], outline: Box | None = None) -> Page:
        """One page with all the times on it."""
        box = self._survey.content_box
        return tuple(Tile(time, box, caption_of(time), outline) for time in times)

    def large(self, times: Sequence[float]) -> list[Page]:
        """A page for each time."""
        return [self.sheet([time]) for time in times]

    @cached_property
    def overview(self) -> Page:
        """A contact sheet of the whole video."""
        return self.sheet(self._survey.overview(_OVERVIEW_TILES))

    def view(self, pages: Sequence[Page]) -> View:
        layout = Layout(tuple(filter(None, pages)), self._size)
        return View(
            video=self._survey.frames,
            times=tuple(map(float, range(len(layout.pages)))),
            layout=layout,
            max_side=max(layout.size),
        )

    @cached_property
    def _size(self) -> tuple[int, int]:
        box = self._survey.content_box
        longest = max(width(box), height(box))
        zoom = min(max(longest, _MIN_SIDE_PIXELS), _MAX_SIDE_PIXELS) / longest
        return round(width(box) * zoom), round(height(box) * zoom) + CAPTION_PIXELS
