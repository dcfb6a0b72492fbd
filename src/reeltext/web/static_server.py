"""Serves a study's report on this machine for as long as another process lives."""

import os
import subprocess
import sys
import threading
from pathlib import Path

from reeltext.files import content_key
from reeltext.web.tokens import behind_token, page_token

_HOST = "127.0.0.1"
_PORTS = range(20_000, 30_000)


def report_address(report: Path) -> str:
    """The same for a study every time, so that a link that an earlier run recorded still opens."""
    return f"http://{_HOST}:{_port(report)}/{_token(report)}/"


def serve_beside(report: Path) -> None:
    """Start the server. It ends with this process, or with the program that replaces it."""
    _token(report)  # Made first, so that the server and the runs cannot each make their own.
    theirs, ours = os.pipe()
    os.set_inheritable(ours, True)
    subprocess.Popen([sys.executable, "-m", __name__, report], stdin=theirs, start_new_session=True)
    os.close(theirs)


def _token(report: Path) -> str:
    return page_token(report.parent, "report")


def _port(report: Path) -> int:
    return _PORTS[int(content_key(str(report)), 16) % len(_PORTS)]


def _serve(report: Path) -> None:
    import uvicorn
    from starlette.middleware.trustedhost import TrustedHostMiddleware
    from starlette.staticfiles import StaticFiles

    report.mkdir(exist_ok=True)
    files = behind_token(StaticFiles(directory=report, html=True), _token(report))
    app = TrustedHostMiddleware(files, [_HOST, "localhost"])
    config = uvicorn.Config(app, _HOST, _port(report), log_level="error", ws="none", lifespan="off")
    threading.Thread(target=uvicorn.Server(config).run, daemon=True).start()
    sys.stdin.read()


if __name__ == "__main__":
    _serve(Path(sys.argv[1]))
