"""What is done to a command while it is frozen. Each checks how the command then ends."""

import os
import resource
import shutil
import signal
import time

from reeltext.files import SCRATCH_NAME
from tests.soak.command import Command

_PROMPT_SECONDS = 15
_SMALL_DISK = 2**30


def kill(trial):
    os.kill(trial.command.pid, signal.SIGKILL)
    assert trial.command.wait() == -signal.SIGKILL


def ctrl_c(trial):
    """A terminal signals the whole process group."""
    command, began = trial.command, time.monotonic()
    os.killpg(command.pid, signal.SIGINT)
    command.thaw()
    code = command.wait(_PROMPT_SECONDS)
    trial.notes["seconds_to_stop"] = round(time.monotonic() - began, 2)
    assert code == 130, f"after Ctrl-C, the exit code is {code}"
    _assert_ends_with(command, "run the same command")


def size_limit(trial):
    """No file may pass 200 bytes, so that writes stop short as they do on a full disk."""
    resource.prlimit(trial.command.pid, resource.RLIMIT_FSIZE, (200, 200))
    _assert_runs_out_of_room(trial.command)


def full_disk(trial):
    ballast = trial.study.root.parent / "ballast"
    free = shutil.disk_usage(ballast.parent).free
    if free > _SMALL_DISK:
        raise SystemExit("This fault fills the disk. Give a --folder on one of under 1 GiB.")
    try:
        with ballast.open("wb") as file:
            os.posix_fallocate(file.fileno(), 0, free - 4096 * trial.random.randrange(16))
        _assert_runs_out_of_room(trial.command)
    finally:
        ballast.unlink()


def damage(trial):
    """A kill, as by a power cut that also spoils every file of the cache."""
    kill(trial)
    for file in sorted(trial.study.cache.rglob("*")):
        if file.is_file() and not SCRATCH_NAME.fullmatch(file.name):
            file.write_bytes(spoiled(file.read_bytes(), trial.random))


def rival(trial):
    """The same command a second time."""
    _run_beside(trial, trial.arguments)


def prune(trial):
    from reeltext.admin.disk_use import KINDS

    kinds = [f"--kind={name}" for name, kind in KINDS.items() if not kind.kept]
    with Command(trial.study.root, ["cache", "--prune", *kinds]) as pruning:
        assert pruning.wait() == 0, pruning.output
    trial.command.thaw()
    assert trial.command.wait() == 0


FAULTS = {
    fault.__name__.replace("_", "-"): fault
    for fault in (kill, ctrl_c, size_limit, full_disk, damage, rival, prune)
}
LOSE_LOCAL_ANSWERS = {"damage", "prune"}


def spoiled(content, random):
    digits = [place for place, byte in enumerate(content) if chr(byte) in "012345678"]
    place = random.choice(digits) if digits else 0
    return random.choice(
        [
            b"",
            b"[]",
            b"null",
            content[: len(content) // 2],
            bytes(len(content)),
            random.randbytes(len(content)),
            *[content[:place] + b"9" + content[place + 1 :]] * 3,
        ]
    )


def _run_beside(trial, arguments):
    with Command(trial.study.root, arguments) as other:
        trial.commands.append(other)
        other.wait(trial.random.uniform(0, 2))  # It may be waiting for a lock of the frozen one.
        trial.command.thaw()
        assert other.wait() == 0, other.output
        assert trial.command.wait() == 0


def _assert_runs_out_of_room(command):
    command.thaw()
    if code := command.wait():  # It may have had nothing more to write.
        assert code == 1
        _assert_ends_with(command, "free some space")


def _assert_ends_with(command, advice):
    assert command.left_no_process()
    assert "Traceback" not in command.output, "it printed a traceback"
    assert advice in command.output.splitlines()[-1], "its last line gives no advice"
