"""A process that keeps `ask`'s libraries and weights loaded for a while between commands.

Loading them takes several times as long as an answer. The command stays light: it hands the process
its question and its standard error, over a socket in a folder that only this user can enter.
"""

import hashlib
import json
import os
import socket
import subprocess
import sys
import threading
import traceback
from contextlib import suppress
from dataclasses import asdict
from importlib import import_module
from pathlib import Path
from typing import Any

from reeltext.cli.failures import explain
from reeltext.errors import ReeltextError

Message = dict[str, Any]

_SET_BY_SHELLS = {"_", "OLDPWD", "PWD", "SHLVL"}
_HARDWARE = "reeltext.models.local.hardware"
"""Imported by whatever puts weights on a device."""


def ask_here(job: Message) -> Message:
    """Answer in this process."""
    from reeltext import plugins
    from reeltext.models.local.identity import GROUP as FAMILIES
    from reeltext.models.naming import at_address
    from reeltext.models.spec import PythonSpec
    from reeltext.search.finding import ask_video
    from reeltext.study.folder import StudyFolder

    root = Path(job["study"])
    study = StudyFolder.create(root) if job["create"] else StudyFolder(root)
    (model,) = at_address([job["model"]], job["base_url"])
    found = ask_video(study, job["video"], job["question"], model, agent=job["agent"])
    # A model written in Python, or a package's family, may be edited before the next question.
    editable = any(isinstance(entry.spec, PythonSpec) for entry in study.registry.valid([model]))
    return {"found": asdict(found), "stays": not (editable or plugins.declared(FAMILIES))}


def ask_resident(job: Message, folder: Path, seconds: float) -> Message:
    """Answer in the resident process, which is started if need be and then waits `seconds`."""
    job = job | {"identity": _identity(), "folder": str(Path.cwd()), "seconds": seconds}
    address = folder / "socket"
    try:
        stderr = sys.stderr.fileno()
        if not (reply := _exchange(address, job, stderr)):
            _start(address, job["identity"])
    except OSError:  # Standard error is no file, or the folder cannot hold a socket.
        return ask_here(job)
    if not (reply := reply or _exchange(address, job, stderr)):
        raise ReeltextError("The process that answers ended early. Try again with --keep-warm 0.")
    if "error" in reply:
        raise ReeltextError(reply["error"])
    return reply


def _identity() -> str:
    """A key of the code and the environment, which differs if a new process would."""
    sources = sorted(
        (str(f), f.stat().st_mtime_ns) for f in Path(__file__).parents[1].rglob("*.py")
    )
    variables = sorted(item for item in os.environ.items() if item[0] not in _SET_BY_SHELLS)
    return hashlib.sha256(json.dumps([sys.executable, sources, variables]).encode()).hexdigest()


def _exchange(address: Path, job: Message, stderr: int) -> Message | None:
    """Send a job to the resident process, and return its reply; None if it is gone or outdated."""
    with socket.socket(socket.AF_UNIX) as line, suppress(ConnectionError, FileNotFoundError):
        line.connect(str(address))
        socket.send_fds(line, [b"\n"], [stderr])
        line.sendall(json.dumps(job).encode() + b"\n")
        with line.makefile("rb") as replies:
            return json.loads(replies.readline() or "null")  # type: ignore[no-any-return]
    return None


def _start(address: Path, identity: str) -> None:
    """The socket listens before the process starts, so nobody has to wait for that."""
    address.parent.mkdir(parents=True, exist_ok=True)
    address.parent.chmod(0o700)
    address.unlink(missing_ok=True)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(address))
        listener.listen()
        subprocess.Popen(
            _command(listener, identity),
            pass_fds=[listener.fileno()],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )


def _serve(listener: socket.socket, identity: str, seconds: float) -> None:
    listener.settimeout(seconds)
    with listener, suppress(TimeoutError):
        while True:
            with listener.accept()[0] as line, line.makefile("rb") as jobs:
                _, (stderr,), _, _ = socket.recv_fds(line, 1, 1)
                job = json.loads(jobs.readline())
                if job["identity"] != identity:
                    return
                reply = _answer(job, line, stderr)
                line.sendall(json.dumps(reply).encode() + b"\n")
            if not reply.get("stays"):
                return
            if (hardware := sys.modules.get(_HARDWARE)) and hardware.holds_accelerator():
                _start_afresh(listener, identity, job["seconds"])
            listener.settimeout(job["seconds"])


def _start_afresh(listener: socket.socket, identity: str, seconds: float) -> None:
    """Become a new process that has only imported the libraries. Nothing less frees a whole GPU."""
    listener.set_inheritable(True)
    os.execv(sys.executable, [*_command(listener, identity), str(seconds)])


def _command(listener: socket.socket, identity: str) -> list[str]:
    return [sys.executable, "-P", "-m", "reeltext.cli.resident", str(listener.fileno()), identity]


def _answer(job: Message, line: socket.socket, stderr: int) -> Message:
    answered = threading.Event()

    def end_with_the_command(watched: socket.socket) -> None:
        with watched, suppress(OSError):
            watched.recv(1)
        if not answered.is_set():
            os._exit(0)

    threading.Thread(target=end_with_the_command, args=[line.dup()], daemon=True).start()
    os.dup2(stderr, 2)
    try:
        os.chdir(job["folder"])
        return ask_here(job)
    except Exception as error:  # Whatever it is, the command must hear of it.
        if not (cause := explain(error)):
            traceback.print_exc()
        return {"error": cause or "The question failed, as shown above."}
    finally:
        answered.set()
        # Whoever reads the command's standard error waits until every copy of it is closed.
        os.dup2(1, 2)
        os.close(stderr)


if __name__ == "__main__":
    descriptor, own_identity, *waits = sys.argv[1:]
    if waits:  # It has started afresh, and no question is waiting for it.
        import_module("reeltext.models.local.checkpoint")
    _serve(socket.socket(fileno=int(descriptor)), own_identity, float(waits[0]) if waits else 60)
