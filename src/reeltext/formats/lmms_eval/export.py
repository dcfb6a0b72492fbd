"""Writes the video tasks for lmms-eval, with each request's frames and prompt frozen."""

from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path

import polars as pl
from jinja2 import Environment, PackageLoader
from PIL.Image import Image

from reeltext.asking.prefix import prefix_of
from reeltext.asking.request import Request, View
from reeltext.errors import ReeltextError
from reeltext.evaluation.protocol import protocol_of
from reeltext.evaluation.subset import Subset
from reeltext.evaluation.trials import Trial, plan_trials, with_reworded
from reeltext.files import replacing, write_text
from reeltext.formats.destination import claim_folder, remove_other_pictures, save_frames
from reeltext.formats.withholding import refuse_personal_settings, without_personal
from reeltext.progress import progress, say
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import domains
from reeltext.study.privacy import public_id
from reeltext.study.tables import FRAME_REFERENCES
from reeltext.tasks.catalog import TASKS
from reeltext.video.write import write_video

VIDEO_TASKS = tuple(name for name, task in TASKS.items() if task.items is not FRAME_REFERENCES)
_GROUP = "reeltext.yaml"


def export_tasks(
    study: StudyFolder, folder: Path, *, clips: bool, tags: Sequence[str] = ()
) -> dict[str, int]:
    """Returns the number of requests by task. With `clips`, each one's frames are a video file."""
    refuse_personal_settings(protocol_of(study.settings))
    every = [(task, trial) for task in VIDEO_TASKS for trial in video_trials(study, task, tags)]
    planned: dict[str, list[Trial]] = {}
    for task, trial in without_personal(every, lambda pair: pair[1].item):
        planned.setdefault(task, []).append(trial)
    if any(t.request.view.time_prompt == "interleaved" for t in chain(*planned.values())):
        raise ReeltextError('lmms-eval puts all text after the frames. Set time_prompt to "list".')
    if not planned:
        raise ReeltextError("The study has no test items to export. Run `reeltext build` first.")
    claim_folder(folder, _GROUP)
    files = Environment(loader=PackageLoader(__package__, "files"), trim_blocks=True)
    for name in (_GROUP, "hooks.py"):
        write_text(folder / name, files.get_template(f"{name}.jinja").render(tasks=list(planned)))
    for task in set(VIDEO_TASKS) - planned.keys():
        for suffix in ("yaml", "parquet"):
            (folder / f"{task}.{suffix}").unlink(missing_ok=True)
    pictures: set[str] = set()
    for task, trials in planned.items():
        limit = reply_limit(trials)
        config = files.get_template("task.yaml.jinja").render(task=task, max_tokens=limit)
        write_text(folder / f"{task}.yaml", config)
        frozen = _freeze(task, trials, folder, clips)
        with replacing(folder / f"{task}.parquet") as scratch:
            frozen.write_parquet(scratch)
        pictures.update(*frozen["visuals"].to_list())
    remove_other_pictures(folder, pictures)
    if clips:
        most = max(len(trial.request.view.times) for trial in chain(*planned.values())) + 1
        say(f"The longest clip has {most} frames. An adapter that takes fewer will skip some.")
    return {task: len({trial.request.key for trial in trials}) for task, trials in planned.items()}


def video_trials(study: StudyFolder, task: str, tags: Sequence[str] = ()) -> list[Trial]:
    trials = [trial for name in domains(study) for trial in plan_trials(study, TASKS[task], name)]
    return with_reworded(Subset(tags=tags).select(study, TASKS[task], trials))


def reply_limit(trials: list[Trial]) -> int:
    """The most tokens of a reply. lmms-eval has one limit for a whole task."""
    return max((trial.request.max_tokens for trial in trials), default=0)


def frozen_prompt(request: Request) -> str:
    """All the text that follows the frames."""
    return prefix_of(request.view).text + request.prompt


def _freeze(task: str, trials: list[Trial], folder: Path, clips: bool) -> pl.DataFrame:
    distinct = {trial.request.key: trial for trial in trials}
    rows = []
    with progress(f"Saving the frames of {task}", len(distinct)) as advance:
        for key, trial in distinct.items():
            view = trial.request.view
            rows.append(
                {
                    "task": task,
                    "request_key": key,
                    "item_id": _public_id(trial),
                    "prompt": frozen_prompt(trial.request),
                    "times": [float(time) for time in view.times],
                    "visuals": (_save_clip if clips else save_frames)(view, folder),
                }
            )
            advance(1)
    return pl.DataFrame(rows)


def _public_id(trial: Trial) -> str:
    return trial.item.id.replace(trial.video.video_id, public_id(trial.video))


def _save_clip(view: View, folder: Path) -> list[str]:
    name = f"clips/{view.key}.mp4"
    if not (folder / name).exists():
        frames = list(_frames(view, list(view.times)))
        frames.append(frames[-1])  # lmms-eval's `vila` adapter never reads a file's last frame.
        width, height = (side - side % 2 for side in frames[0].size)
        even = (frame.crop((0, 0, width, height)) for frame in frames)
        write_video(folder / name, enumerate(even), (width, height), fps=1)
    return [name]


def _frames(view: View, times: list[float]) -> Iterable[Image]:
    return view.video.frames_at(times, view.max_side) if view.video and times else ()
