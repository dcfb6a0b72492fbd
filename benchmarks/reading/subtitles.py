"""`python -m benchmarks subtitles`: cues drawn over a moving picture, read back as subtitles."""

import itertools
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from random import Random
from typing import Any

import cv2
import numpy as np
from PIL import Image, ImageDraw

from reeltext.progress import say
from reeltext.text.subtitles import Cue, cues_of
from reeltext.text.timeline import read_video
from reeltext.video.decode import stream_frames
from reeltext.video.render.scenes import font
from reeltext.video.render.words import Phrases
from reeltext.video.write import write_video

TOLERANCE = 0.1
_FPS, _SIZE = 25, (854, 480)
_SHOT_SECONDS = 7
_WATERMARK = "example.com"
_FORMS = (
    "{name} {verb} the {thing}.",
    "Is the {animal} in {city}?",
    "The {adjective} {animal} {verb} it,",
    "Meet me at the {place}!",
    "{name}?",
    "Gate {digits} is open.",
)


def measure_subtitles(count: int, seed: int, backgrounds: Sequence[Path] = ()) -> dict[str, Any]:
    """`backgrounds` are videos with no text in their lower part, played in turn."""
    truth = plan_cues(count, seed)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "subtitled.mp4"
        say(f"Rendering {count} cues")
        render_cues(path, truth, _played(backgrounds) if backgrounds else panning(seed))
        found = cues_of([span for span in read_video(path).spans if span.role == "subtitle"])
    wrong = [cue for cue in truth if not any(_agree(cue, other) for other in found)]
    share = 1 - len(wrong) / count
    return {
        "cues": count,
        "exact_and_on_time": share,
        "other_cues": len(found) - (count - len(wrong)),
        "wrong": [cue.text for cue in wrong],
    }


def plan_cues(count: int, seed: int) -> list[Cue]:
    """Of 0.5 to 4 s, most of them short. A third have two lines, and half follow with no gap."""
    random, cues, frame = Random(seed), [], _FPS // 2
    phrases = Phrases(random)
    for _ in range(count):
        frames = round(_FPS * 0.52 * 7.7 ** random.random())
        lines = [
            form.format_map(phrases) for form in random.sample(_FORMS, random.choice((1, 1, 2)))
        ]
        cues.append(Cue(frame / _FPS, (frame + frames) / _FPS, "\n".join(lines)))
        frame += frames + random.choice((0, random.randint(2, _FPS)))
    return cues


def render_cues(path: Path, cues: Sequence[Cue], pictures: Iterable[Image.Image]) -> None:
    """White with a black outline, under a watermark, on pictures of any one size."""
    first, *_ = ahead = list(itertools.islice(pictures := iter(pictures), 1))
    across, down = first.size
    times = (index / _FPS for index in range(round((cues[-1].end + 0.5) * _FPS)))

    def frames() -> Iterator[tuple[float, Image.Image]]:
        for time, picture in zip(times, itertools.chain(ahead, pictures), strict=False):
            draw = ImageDraw.Draw(picture)
            draw.text((across - 16, 16), _WATERMARK, "white", font(down // 22), "ra")
            for cue in (cue for cue in cues if cue.start <= time < cue.end):
                draw.multiline_text(
                    (across / 2, 0.94 * down),
                    cue.text,
                    "white",
                    font(down // 17),
                    anchor="md",
                    align="center",
                    stroke_width=2,
                    stroke_fill="black",
                )
            yield time, picture

    write_video(path, frames(), first.size, _FPS)


def panning(seed: int, size: tuple[int, int] = _SIZE) -> Iterator[Image.Image]:
    """Clouds of colour with sharp shapes on them, panned over and cut between."""
    random, (across, down) = np.random.default_rng(seed), size
    while True:
        clouds = random.integers(0, 256, (12, 24, 3), np.uint8)
        scene = cv2.resize(clouds, (2 * across, 2 * down), interpolation=cv2.INTER_CUBIC)
        for x, y, side, *colour in random.integers(0, 256, (80, 6)).tolist():
            corner = x * across // 128, y * down // 128
            cv2.rectangle(scene, corner, (corner[0] + side // 2, corner[1] + side // 3), colour, -1)
        start, end = random.integers(0, size, (2, 2))
        for left, top in np.linspace(start, end, _SHOT_SECONDS * _FPS).astype(int):
            yield Image.fromarray(scene[top : top + down, left : left + across].copy())


def _played(videos: Sequence[Path]) -> Iterator[Image.Image]:
    for video in itertools.cycle(videos):
        for _time, frame in stream_frames(video, 1 / _FPS):
            yield Image.fromarray(cv2.resize(frame, _SIZE))


def _agree(true: Cue, found: Cue) -> bool:
    errors = abs(true.start - found.start), abs(true.end - found.end)
    return true.text == found.text and max(errors) <= TOLERANCE
