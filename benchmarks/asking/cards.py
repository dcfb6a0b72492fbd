"""A rendered video of distinct cards, with a question about each."""

from dataclasses import dataclass
from pathlib import Path
from random import Random

from PIL import Image, ImageDraw, ImageFont

from benchmarks.asking.race import MAX_SIDE
from reeltext.errors import ReeltextError
from reeltext.files import file_hash
from reeltext.models.protocol import Frame, Prefix
from reeltext.video.file import VideoFile
from reeltext.video.render.words import Phrases
from reeltext.video.write import write_video

SIZE = (1280, 720)
MOST_FRAMES = 1000
_FPS = 5
_WORDINGS = ('Which city is written under "{}"?', 'Name the city on the card headed "{}".')


@dataclass(frozen=True)
class Question:
    """A question on one card, with its right answer."""

    text: str
    answer: str


def render_cards(path: Path, frames: int, questions: int) -> tuple[Prefix, list[Question]]:
    """A card a second, each with a heading that no other has. No question comes twice."""
    if not (1 <= frames <= MOST_FRAMES and 1 <= questions <= frames * len(_WORDINGS)):
        raise ReeltextError(
            f"Ask for 1 to {MOST_FRAMES} frames, and for at least one question but no more than "
            f"{len(_WORDINGS)} for each frame."
        )
    phrases = Phrases(Random(0))
    cards: dict[str, str] = {}
    while len(cards) < frames:
        cards.setdefault(f"{phrases['Adjective']} {phrases['Animal']}", phrases["City"])
    pictures = (_card(heading, city) for heading, city in cards.items())
    timed = (
        (second + tick / _FPS, picture)
        for second, picture in enumerate(pictures)
        for tick in range(_FPS)
    )
    write_video(path, timed, SIZE, _FPS)
    video = VideoFile(path, file_hash(path), SIZE)
    drawn = Random(0).sample(list(cards.items()), min(questions, frames))
    asked = [
        Question(f"{wording.format(heading)}\nAnswer with one word.", city)
        for wording in _WORDINGS
        for heading, city in drawn
    ][:questions]
    return Prefix(video, tuple(map(Frame, range(frames))), MAX_SIDE), asked


def _card(heading: str, city: str) -> Image.Image:
    card = Image.new("RGB", SIZE, "white")
    draw, font = ImageDraw.Draw(card), ImageFont.load_default(110)
    for text, height in ((heading, 0.38), (city, 0.62)):
        draw.text((SIZE[0] / 2, SIZE[1] * height), text, "black", font, anchor="mm")
    return card
