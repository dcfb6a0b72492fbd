"""Trains a fine-tune's adapter, unless that is done. Only then is torch imported."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import polars as pl

from reeltext.errors import ReeltextError
from reeltext.files import read_cached
from reeltext.study.experiments import TRAINING_LOSS, TrainingLoss
from reeltext.training.finetune import Finetune
from reeltext.training.plan import TrainingPlan


def train_adapter(finetune: Finetune, processes: int = 1) -> pl.DataFrame:
    """Returns the loss of each step. A run that was stopped goes on from its checkpoint."""
    plan, study = TrainingPlan(finetune), finetune.study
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
    launcher = [sys.executable, "-m", "torch.distributed.run", "--standalone"]
    launcher += ["--local-addr", "127.0.0.1", "--nproc-per-node", str(processes)]
    threads = {"OMP_NUM_THREADS": str(max(1, (os.cpu_count() or 1) // processes))}
    with tempfile.TemporaryDirectory() as folder:
        note = Path(folder) / "error"
        worker = ["-m", "reeltext.training.worker", str(finetune.study.root), finetune.name]
        # The workers end when this pipe closes, as it does even if this process is killed.
        with subprocess.Popen(
            [*launcher, *worker, str(note)],
            env=threads | os.environ,
            stdin=subprocess.PIPE,
            start_new_session=True,
        ) as launched:
            try:
                launched.wait()
            finally:
                launched.kill()
        if launched.returncode:
            raise ReeltextError(
                note.read_text()
                if note.exists()
                else "A training process failed, as shown above. Run the same command to go on."
            )
