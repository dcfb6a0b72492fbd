"""A study of rendered slides that is small enough to run the ablations on a CPU."""

from dataclasses import replace
from pathlib import Path

from reeltext.files import write_text
from reeltext.progress import progress
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import add_sources
from reeltext.study.records import Split
from reeltext.study.settings import FORMAT
from reeltext.tasks.built_in.grounding import Grounding
from reeltext.video.render import Recipe, render_video, truth_file

Videos = dict[tuple[Split, str], Recipe]

_SLIDES = Recipe(size=(640, 480), kinds=("slide",), lines=2, text_sizes=(40,))
_SETTINGS = """\
format = {format}
preset = "quick"

[timeline]
exact = true

[questions]
per_minute = 10
per_video = {questions}
picture_encoder = false

[needle]
window_minutes = [10]
max_frames = {frames}
max_tokens = 16

[grounding]
frames = {frames}
max_tokens = 16

[training]
epochs = {epochs}

[instructions]
weights = {{ video_text_cap = 0, video_text_qa = 0, video_time = 0 }}
{more}"""
_ABLATING = """\
elite_tasks = ["{task}"]

[training.nupi]
evaluations = 5
videos = 1
"""


def prepare_ablation(root: Path, trained: int = 8) -> StudyFolder:
    """Eight slides a video, for 32 frames. Those of 320 seconds also give NUPI its 160.

    A quarter as many videos as are `trained` on are tested on, and at least three.
    """
    videos: Videos = {}
    counts: dict[Split, tuple[int, int]] = {
        "train": (trained - 1, 1),
        "val": (0, 1),
        "test": (max(0, trained // 4 - 3), 3),
    }
    for split, (short, long) in counts.items():
        for scene in [32] * short + [40] * long:
            seed = 2000 + len(videos)
            videos[split, f"slides-{seed}"] = _slides(seed, 8, scene)
    return _prepare(
        root, videos, frames=32, questions=16, epochs=1, more=_ABLATING.format(task=Grounding.name)
    )


def _slides(seed: int, count: int, seconds: int) -> Recipe:
    """One frame a slide, so that the vision tower meets each slide only once."""
    return replace(
        _SLIDES, seed=seed, seconds=count * seconds, scene_seconds=seconds, fps=1 / seconds
    )


def _prepare(root: Path, videos: Videos, more: str, **sizes: int) -> StudyFolder:
    if not (root / "study.toml").exists():
        settings = _SETTINGS.format(format=FORMAT, more=more, **sizes)
        write_text(root / "study.toml", settings)
    study = StudyFolder(root)
    base = study.models / f"{study.settings.training.model}.toml"
    if not base.exists():  # Its floor and ceiling would double the time of the evaluation.
        study.registry.register(base.stem)
        write_text(base, f"references = false\n{base.read_text()}")
    paths = {key: study.root / "videos" / key[0] / f"{key[1]}.mp4" for key in videos}
    if missing := [key for key, path in paths.items() if not truth_file(path).exists()]:
        with progress("Rendering videos", len(missing)) as advance:
            for key in missing:
                render_video(paths[key], videos[key])
                advance(1)
    for split in dict.fromkeys(split for split, _ in videos):
        add_sources(study, [str(study.root / "videos" / split)], "slides", split)
    return study
