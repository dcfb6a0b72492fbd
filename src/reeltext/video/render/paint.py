"""Draw a recipe's scenes, and write the video with its truth."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

from PIL import Image, ImageDraw

from reeltext.files import file_hash
from reeltext.video.render.recipe import Recipe
from reeltext.video.render.scenes import Scene, font, plan_scenes
from reeltext.video.render.truth import Line, Truth, box_at, save_truth
from reeltext.video.write import write_video

# Paper, ink, and the shapes that drift over the paper.
PALETTES = (
    ("#f7f4ec", "#1b1b24", ("#d9d2bd", "#c9dbe8", "#e8cfc9")),
    ("#14213d", "#ffffff", ("#2c4272", "#45305c", "#1d5252")),
    ("#e6f1fa", "#0b2a4a", ("#bcd6ea", "#cfe6c8", "#e6dcb8")),
    ("#20262b", "#ffe9a8", ("#3c4852", "#4f3a34", "#2c4a3a")),
    ("#ffffff", "#5a1020", ("#ecd5da", "#d8dcef", "#d6e8d6")),
)
_PLATES = {"sign": "#0d6135", "headline": "#8c1420"}
"""The colour of the panel behind a line, by the line's role."""
_SHAPES = 40
_DRIFT_SECONDS = 20  # For the background to move by the frame's width.


def render_video(path: Path, recipe: Recipe) -> Truth:
    """Write an MP4 file, and its truth beside it."""
    scenes = list(plan_scenes(recipe))
    write_video(path, _frames(recipe, scenes), recipe.size, recipe.fps)
    lines = tuple(line for scene in scenes for line in scene.lines)
    truth = Truth(video_hash=file_hash(path), recipe=recipe, lines=lines)
    save_truth(path, truth)
    return truth


def _frames(recipe: Recipe, scenes: Sequence[Scene]) -> Iterator[tuple[float, Image.Image]]:
    """Each frame to write, with its time. A picture is drawn again only when it changes."""
    width, height = recipe.size
    random = Random(recipe.seed)
    for index, scene in enumerate(scenes):
        paper, ink, shades = PALETTES[(recipe.seed + index) % len(PALETTES)]
        backdrop = _backdrop(recipe, paper, shades, random)
        drawn, written = None, -1.0
        for number in scene.frames:
            time = number / recipe.fps
            drift = round(time * width / _DRIFT_SECONDS) % width if recipe.moving_background else 0
            shown = [
                (line, box_at(line, time))
                for line in scene.lines
                if line.enters <= time < line.leaves
            ]
            if (drift, shown) != drawn:
                drawn = (drift, shown)
                picture = backdrop.crop((drift, 0, drift + width, height))
                for line, box in shown:
                    _draw(ImageDraw.Draw(picture), line, box, ink)
            elif recipe.variable_rate and time - written < 1 and number < recipe.frame_count - 2:
                continue
            written = time
            yield time, picture


def _backdrop(recipe: Recipe, paper: str, shades: Sequence[str], random: Random) -> Image.Image:
    """A scene's background: plain paper, or a repeating pattern two frames wide that can drift."""
    if not recipe.moving_background:
        return Image.new("RGB", recipe.size, paper)
    width, height = recipe.size
    backdrop = Image.new("RGB", (2 * width, height), paper)
    draw = ImageDraw.Draw(backdrop)
    for _ in range(_SHAPES):
        x, y = random.randrange(width), random.randrange(height)
        radius, shade = random.randint(height // 20, height // 6), random.choice(shades)
        for copy in range(-1, 3):
            draw.circle((x + copy * width, y), radius, shade)
    return backdrop


def _draw(draw: ImageDraw.ImageDraw, line: Line, box: Sequence[float], ink: str) -> None:
    left, top, right, bottom = box
    if plate := _PLATES.get(line.role):
        pad = line.size * 0.4
        draw.rectangle((left - pad, top - pad, right + pad, bottom + pad), plate)
        ink = "white"
    offset = font(line.size).getbbox(line.text)
    draw.text((left - offset[0], top - offset[1]), line.text, ink, font(line.size))
