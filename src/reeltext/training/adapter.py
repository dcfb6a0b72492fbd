"""Trains a fine-tune's adapter, unless that is done. Only then is torch imported."""

import os
import shutil
import socket
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import polars as pl

from reeltext.errors import ReeltextError
from reeltext.files import read_cached
from reeltext.study.experiments import TRAINING_LOSS, TrainingLoss
from reeltext.training.finetune import Finetune
from reeltext.training.plan import TrainingPlan
from reeltext.video.child_process import ChildProcess


def train_adapter(finetune: Finetune, processes: int = 1) -> pl.DataFrame:
    """Train, or go on from the checkpoint of a stopped run. Returns the loss of each step."""
    return train_plan(TrainingPlan(finetune), processes)


def train_plan(plan: TrainingPlan, processes: int = 1) -> pl.DataFrame:
    finetune, study = plan.finetune, plan.finetune.study
    # A second command waits here, and then finds nothing left to do.
    with finetune.locked():
        if not plan.done:
            from reeltext.training.run import Run

            run = Run(plan)
            if processes == 1:
                run.train()
            else:
                run.require_devices(processes)
                _launch(finetune, processes)
            shutil.rmtree(plan.checkpoint.parent, ignore_errors=True)
        plan.checkpoint.unlink(missing_ok=True)  # Left by a run that was killed as it ended.
        if rows := read_cached(finetune.loss_log):
            study.write(TRAINING_LOSS, (TrainingLoss(**r) for r in rows), finetune=finetune.name)
    return study.frame(TRAINING_LOSS, finetune=finetune.name)


def _launch(finetune: Finetune, processes: int) -> None:
    """Run the workers. If one fails, the others are ended, since they would wait for it."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        address, port = free.getsockname()
    threads = {"OMP_NUM_THREADS": str(max(1, (os.cpu_count() or 1) // processes))}
    group = {"MASTER_ADDR": address, "MASTER_PORT": str(port)}
    group |= dict.fromkeys(("WORLD_SIZE", "LOCAL_WORLD_SIZE"), str(processes))
    with tempfile.TemporaryDirectory() as folder, ExitStack() as running:
        note, workers = Path(folder) / "error", []
        command = [sys.executable, "-m", "reeltext.training.worker"]
        command += [str(finetune.study.root), finetune.name, str(note)]
        for rank in range(processes):
            ranks = dict.fromkeys(("RANK", "LOCAL_RANK"), str(rank))
            environment = threads | os.environ | group | ranks
            workers.append(ChildProcess(command, env=environment, start_new_session=True))
            running.callback(workers[-1].end)
        while None in (statuses := [worker.poll() for worker in workers]) and not any(statuses):
            time.sleep(0.2)
        if any(statuses):
            raise ReeltextError(
                note.read_text()
                if note.exists()
                else "A training process failed, as shown above. Run the same command to go on."
            )
