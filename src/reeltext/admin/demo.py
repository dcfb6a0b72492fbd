"""The demo's study: a few rendered videos, small enough for a laptop's CPU."""

from dataclasses import replace
from pathlib import Path

from reeltext.files import write_text
from reeltext.progress import progress
from reeltext.study.settings import FORMAT
from reeltext.video.render import Recipe, render_video, truth_file

DEMO_MODELS = ("smolvlm2-256m", "rapidocr")

_SETTINGS = f"""\
format = {FORMAT}
preset = "quick"

# Less of everything than the preset, so that the demo is over in a few minutes.
[questions]
per_video = 4
picture_encoder = false  # Drawn slides have no scenes to find, and this spares a download.

[needle]
max_frames = 4
max_tokens = 16

[grounding]
frames = 6
max_tokens = 16

[dynamics]
max_tokens = 32

[frame_ocr]
frames_per_video = 1
max_tokens = 40
"""


def _recipes() -> dict[str, Recipe]:
    plain = Recipe(size=(640, 360), fps=2, text_sizes=(36,), lines=2, variable_rate=True)
    talk = replace(plain, kinds=("slide",), seconds=120, scene_seconds=60)
    match = replace(plain, kinds=("scoreboard", "slide"), seconds=20, scene_seconds=12)
    talks = {f"knowledge/talk-{seed}": replace(talk, seed=seed) for seed in range(11, 17)}
    return talks | {f"sports/match-{seed}": replace(match, seed=seed) for seed in range(21, 26)}


def prepare_demo(root: Path) -> Path:
    """Write the study's settings and render its videos, once. Returns the folder of videos."""
    if not (root / "study.toml").exists():
        write_text(root / "study.toml", _SETTINGS)
    videos = root / "videos"
    wanted = {videos / f"{name}.mp4": recipe for name, recipe in _recipes().items()}
    if missing := [path for path in wanted if not truth_file(path).exists()]:
        with progress("Rendering videos", len(missing)) as advance:
            for path in missing:
                render_video(path, wanted[path])
                advance(1)
    return videos
