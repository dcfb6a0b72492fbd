"""One of several training processes: `python -m … STUDY NAME NOTE`, with its rank in `RANK`."""

import sys
from pathlib import Path

from accelerate import PartialState

from reeltext.errors import DiskFull, ReeltextError
from reeltext.files import write_text
from reeltext.models.local.hardware import choose
from reeltext.progress import console
from reeltext.study.folder import StudyFolder
from reeltext.training.finetune import Finetune
from reeltext.training.plan import TrainingPlan
from reeltext.training.run import Run


def work(root: str, name: str, note: str) -> None:
    """Train as one worker. An error is written to the file `note`, for the command to report."""
    finetune = Finetune.open(StudyFolder(Path(root)), name)
    on_cpu = choose(finetune.base.local()[1].device).device.type == "cpu"
    state = PartialState(cpu=on_cpu)
    console.quiet = not state.is_main_process
    try:
        run = Run(TrainingPlan(finetune), "cpu" if on_cpu else str(state.device))
        run.train(leads=state.is_main_process)
    except (DiskFull, ReeltextError) as error:
        write_text(Path(note), str(error))
        sys.exit(1)
    state.wait_for_everyone()
    state.destroy_process_group()


if __name__ == "__main__":
    work(*sys.argv[1:])
