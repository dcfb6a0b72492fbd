"""Serves the review page on loopback."""

import socket
import threading
import webbrowser
from collections.abc import Sequence
from contextlib import suppress

import uvicorn

from reeltext.errors import ReeltextError
from reeltext.files import content_key
from reeltext.progress import say
from reeltext.review.session import ReviewSession
from reeltext.study.folder import StudyFolder
from reeltext.web.review.app import create_app

_LOOPBACK = "127.0.0.1"
_PORTS = range(20_000, 30_000)


class ReviewServer:
    """The page's server. It listens from the moment it is made, and answers once it is `run`."""

    def __init__(self, study: StudyFolder, reviewer: str, port: int | None = None) -> None:
        session = ReviewSession(study, reviewer)
        with session.open():
            if not session.entries.videos:
                raise ReeltextError("There is nothing to review yet. Run `reeltext build` first.")
        self._socket = _listen([_usual_port(session), 0] if port is None else [port])
        # Without this, a small reply can wait 40 ms for the last one to be acknowledged.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.url = f"http://{_LOOPBACK}:{self._socket.getsockname()[1]}/"
        config = uvicorn.Config(
            create_app(session), log_level="warning", ws="none", timeout_graceful_shutdown=2
        )
        self._server = uvicorn.Server(config)

    def run(self) -> None:
        with self._socket:
            self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True


def _usual_port(session: ReviewSession) -> int:
    """The same after a restart, so that an open page carries on and the browser keeps its place."""
    key = content_key(str(session.study.root.resolve()), session.reviewer)
    return _PORTS[int(key, 16) % len(_PORTS)]


def _listen(ports: Sequence[int]) -> socket.socket:
    for port in ports:
        with suppress(OSError, OverflowError):
            return socket.create_server((_LOOPBACK, port))
    raise ReeltextError(f"Port {ports[0]} is not free. Choose another with --port.")


def serve(
    study: StudyFolder, reviewer: str, port: int | None = None, *, open_browser: bool = True
) -> None:
    """Serve the page until Ctrl-C. Port 0 takes any free one."""
    server = ReviewServer(study, reviewer, port)
    say(f"Reviewing as {reviewer} at {server.url} (Ctrl-C to finish)")
    if open_browser:
        # A browser that runs in the terminal would block until the page, not yet served, loads.
        threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
    with suppress(KeyboardInterrupt):
        server.run()
