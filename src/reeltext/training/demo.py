"""Studies of rendered slides that are small enough to tune on with a laptop's CPU."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

from reeltext.evaluation.results.comparison import compare
from reeltext.files import write_text
from reeltext.progress import progress
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import add_sources
from reeltext.study.records import Split
from reeltext.study.settings import FORMAT
from reeltext.tasks.built_in.grounding import Grounding
from reeltext.tasks.catalog import TASKS, AnyTask
from reeltext.training.finetune import Finetune
from reeltext.video.render import Recipe, render_video, truth_file

Videos = dict[tuple[Split, str], Recipe]

_SLIDES = Recipe(size=(640, 480), kinds=("slide",), lines=2, text_sizes=(40,))
_SETTINGS = """\
format = {format}
preset = "quick"
builder = 1  # Its templates give many short questions on rendered slides.

[timeline]
exact = true

[questions]
per_video = {questions}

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


def prepare_tuning(root: Path) -> StudyFolder:
    """Four slides a video. Lengths differ, so that a time must be read from the time prompt."""
    videos: Videos = {}
    counts: dict[Split, int] = {"train": 24, "test": 12}
    for split, count in counts.items():
        for _ in range(count):
            seed = 1000 + len(videos)
            scene = 2 * Random(seed).randint(16, 45)
            videos[split, f"slides-{seed}"] = _slides(seed, 4, scene)
    return _prepare(root, videos, frames=4, questions=8, epochs=2, more="")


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


def gains(
    finetune: Finetune, tasks: Sequence[AnyTask], domains: Sequence[str]
) -> list[dict[str, object]]:
    """The fine-tune against its base, and the share of each one's times that could not be read."""
    study, models = finetune.study, {"base": finetune.settings.model, "tuned": finetune.name}
    rows: list[dict[str, object]] = []
    for comparison in compare(study, models["tuned"], models["base"], tasks, domains):
        task = TASKS[comparison.task]
        scores = study.frame(task.scores)
        unparsed = {
            f"{role}_unparsed": scores.filter(model=name)[task.parsed].is_null().mean()
            if task.parsed
            else None
            for role, name in models.items()
        }
        rows += [
            {"task": comparison.task, "metric": gap.metric, "base": gap.b, "tuned": gap.a}
            | {"gain": gap.difference, "ci_low": gap.ci_low, "ci_high": gap.ci_high}
            | {"chance": scores.filter(model=models["base"])[f"chance_{gap.metric}"].mean()}
            | {"n": gap.n, "n_videos": gap.n_videos, **unparsed}
            for gap in comparison.gaps
        ]
    return rows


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
