"""What a rendered video shows, where and when, and the file that keeps it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter, ValidationError

from reeltext.files import file_hash, write_text
from reeltext.progress import say
from reeltext.video.render.recipe import Kind, Recipe

Box = tuple[float, float, float, float]
Role = Literal["heading", "sentence", "field", "headline", "sign", "score", "clock"]


@dataclass(frozen=True, kw_only=True)
class Line:
    """One line of text. It is whole on screen from `start` until just before `end`."""

    text: str
    kind: Kind
    role: Role
    size: int
    start: float
    end: float
    box: Box
    """Left, top, right and bottom of its ink, at `start`."""
    speed: float = 0.0
    """Pixels a second, to the right."""
    enters: float
    leaves: float
    """Between these and `start` or `end`, the frame's edge cuts a moving line."""


@dataclass(frozen=True, kw_only=True)
class Truth:
    """All the text of a rendered video, with exact times and boxes."""

    video_hash: str
    recipe: Recipe
    lines: tuple[Line, ...]

    @property
    def duration(self) -> float:
        return self.recipe.frame_count / self.recipe.fps

    def box_at(self, line: Line, time: float) -> Box:
        return box_at(line, self._frame_time(time))

    def lines_at(self, time: float) -> list[Line]:
        """The whole lines of the frame on show, in reading order."""
        now = self._frame_time(time)
        shown = [line for line in self.lines if line.start <= now < line.end]
        # Lines of one row differ in the top of their ink by a few pixels, so rows are found first.
        tops = sorted(line.box[1] for line in shown)

        def place(line: Line) -> tuple[float, float]:
            row = next(top for top in tops if line.box[1] - top < line.size / 2)
            return row, box_at(line, now)[0]

        return sorted(shown, key=place)

    def text_at(self, time: float) -> str:
        return "\n".join(line.text for line in self.lines_at(time))

    def is_exact_at(self, time: float) -> bool:
        """Whether `text_at` is all there is to see: no line is cut by the frame's edge."""
        now = self._frame_time(time)
        return not any(
            line.enters <= now < line.start or line.end <= now < line.leaves for line in self.lines
        )

    def _frame_time(self, time: float) -> float:
        return self.recipe.frame_at(time) / self.recipe.fps


def box_at(line: Line, frame_time: float) -> Box:
    shift = round(line.speed * (frame_time - line.start))
    left, top, right, bottom = line.box
    return left + shift, top, right + shift, bottom


def truth_file(video: Path) -> Path:
    return video.with_name(f"{video.name}.truth.json")


def save_truth(video: Path, truth: Truth) -> None:
    write_text(truth_file(video), TypeAdapter(Truth).dump_json(truth).decode())


def load_truth(video: Path, video_hash: str | None = None) -> Truth | None:
    """The truth beside a video, if it is that of these very bytes. A known hash saves a read."""
    sidecar = truth_file(video)
    if not sidecar.exists():
        return None
    try:
        truth = TypeAdapter(Truth).validate_json(sidecar.read_bytes())
    except ValidationError:
        say(f"{sidecar} is damaged and is ignored. Render the video again.")
        return None
    return truth if truth.video_hash == (video_hash or file_hash(video)) else None
