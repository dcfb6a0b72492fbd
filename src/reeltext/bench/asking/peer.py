"""Puts a group's questions to real lmms-eval, in an environment of its own."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from PIL import Image

from reeltext.bench.asking.cost import Cost
from reeltext.errors import ReeltextError
from reeltext.models.local.frames import decode, view_of
from reeltext.models.local.model import LocalModel
from reeltext.models.protocol import Group
from reeltext.progress import say

_SCRIPT = Path(__file__).with_name("peer_script.py")
_PACKAGES = "`pip install lmms-eval==0.7.3 decord num2words 'filelock<4'`"


@dataclass(frozen=True)
class PeerRun:
    """A rival's replies to a group, and what they cost it."""

    version: str
    replies: list[str]
    cost: Cost


def ask_lmms_eval(environment: Path, model: LocalModel, group: Group) -> PeerRun:
    """With our weights, device, precision and threads, and frames already decoded and resized."""
    python = environment / "bin" / "python" if environment.is_dir() else environment
    if not python.is_file() or not os.access(python, os.X_OK):
        raise ReeltextError(f"{python} is not a program. Name an environment that has lmms-eval.")
    say(f"Timing lmms-eval on {len(group.prompts)} questions.")
    with TemporaryDirectory() as name:
        folder = Path(name)
        _write_job(folder, model, group)
        offline = {"HF_HUB_OFFLINE": "1", "HF_DATASETS_CACHE": str(folder / "datasets")}
        command = [python.absolute(), _SCRIPT, folder]
        run = subprocess.run(command, env=os.environ | offline, capture_output=True, text=True)
        if run.returncode:
            cause = run.stderr.strip().rpartition("\n")[2]
            raise ReeltextError(f"lmms-eval failed in {python}: {cause}. It needs {_PACKAGES}.")
        result = json.loads((folder / "result.json").read_text())
    if result["input_tokens"] != (ours := model.checkpoint.input_tokens(group)):
        raise ReeltextError(
            f"lmms-eval gave the model {result['input_tokens']} tokens where we give {ours}, so "
            "the times cannot be compared. Choose a model that takes frames as plain images."
        )
    replies = [reply.strip() for reply in result["replies"]]
    return PeerRun(result["version"], replies, Cost(result["seconds"], result["cpu_seconds"]))


def _write_job(folder: Path, model: LocalModel, group: Group) -> None:
    family, hardware = model.checkpoint.family, model.checkpoint.hardware
    view, times = view_of(family, group.prefix), group.prefix.times
    frames = [str(folder / f"{number}.png") for number in range(len(times))]
    for path, image in zip(frames, decode(group.prefix, times, view), strict=True):
        image.resize(view.seen, Image.Resampling.LANCZOS).save(path)
    job = {
        "model": str(family.folder),
        "device": str(hardware.device),
        "precision": hardware.precision,
        "threads": torch.get_num_threads(),
        "frames": frames,
        "questions": [prompt.text for prompt in group.prompts],
        "max_tokens": max(prompt.max_tokens for prompt in group.prompts),
    }
    (folder / "job.json").write_text(json.dumps(job))
