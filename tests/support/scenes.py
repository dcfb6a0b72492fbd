"""Small videos of coloured scenes with signs, and a stand-in for the picture encoder."""

import numpy as np
from PIL import Image, ImageDraw

from reeltext.retrieval.picture_index import PictureIndex
from reeltext.video.render.scenes import font
from reeltext.video.write import write_video

SIZE = (480, 270)
GROUNDS = {"meadow": (70, 150, 70), "desert": (205, 170, 110), "cave": (70, 50, 90)}
PLACES = list(GROUNDS)


class ByColour:
    """Takes a picture for the place whose ground it has, and a text for the place that it names."""

    fingerprint = "by colour"

    def __init__(self):
        self.pictures_seen = 0

    def pictures(self, pictures):
        corners = np.array([picture.getpixel((2, 2)) for picture in pictures])
        self.pictures_seen += len(corners)
        distances = np.linalg.norm(corners[:, None] - np.array([*GROUNDS.values()]), axis=2)
        return np.eye(4, dtype=np.float32)[distances.argmin(axis=1)]

    def texts(self, texts):
        named = np.array([[0.15 * (place in text) for place in PLACES] for text in texts])
        return np.c_[named, np.sqrt(1 - (named**2).sum(axis=1))].astype(np.float32)


def pictures_of(screen, places):
    """An index for a made-up timeline. `places` has the place that begins at each time."""
    vectors = np.eye(4, dtype=np.float32)[[PLACES.index(place) for place in places.values()]]
    duration = screen.video.duration
    return PictureIndex(screen.file, list(places), duration, vectors, ByColour(), None)


def scene(place, *signs):
    """Each sign is its text, its colour and its top left corner."""
    picture = Image.new("RGB", SIZE, GROUNDS[place])
    draw = ImageDraw.Draw(picture)
    for text, colour, corner in signs:
        left, top, right, bottom = draw.textbbox(corner, text, font(26))
        draw.rectangle((left - 16, top - 14, right + 16, bottom + 14), colour)
        draw.text(corner, text, "white", font(26))
    return picture


def film(path, *shots, fps=4):
    """Each shot is its seconds and its picture."""
    pictures = [picture for seconds, picture in shots for _ in range(round(seconds * fps))]
    path.parent.mkdir(parents=True, exist_ok=True)
    write_video(path, ((n / fps, picture) for n, picture in enumerate(pictures)), SIZE, fps)
    return path
