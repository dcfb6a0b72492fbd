"""Serves the review page or the answering page on loopback."""

import html
import socket
import threading
import webbrowser
from collections.abc import Sequence
from contextlib import suppress
from typing import Self

import uvicorn
from starlette.types import ASGIApp

from reeltext.errors import ReeltextError
from reeltext.evaluation.questionnaire import Questionnaire
from reeltext.files import content_key, write_text
from reeltext.review.session import ReviewSession
from reeltext.study.folder import StudyFolder
from reeltext.web.review.answering import answering_app
from reeltext.web.review.guard import SameOriginOnly
from reeltext.web.review.reviewing import review_app
from reeltext.web.tokens import behind_token, page_token, private_folder

_LOOPBACK = "127.0.0.1"
_PORTS = range(20_000, 30_000)


class PageServer:
    """A page that is served at `url`, on a thread, until `stop` or the end of a `with` block.

    A page of one `name` keeps its address over a restart, so that an open tab carries on.
    Port 0 takes any free one.
    """

    def __init__(self, app: ASGIApp, study: StudyFolder, name: str, port: int | None) -> None:
        usual_port = _PORTS[int(content_key(str(study.root), name), 16) % len(_PORTS)]
        token = page_token(study.root, name)
        self._launcher = private_folder(study.root) / f"{content_key(name)}.html"
        self._socket = _listen([usual_port, 0] if port is None else [port])
        # Without this, a small reply can wait 40 ms for the last one to be acknowledged.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.url = f"http://{_LOOPBACK}:{self._socket.getsockname()[1]}/{token}/"
        config = uvicorn.Config(
            SameOriginOnly(behind_token(app, token)),
            log_level="warning",
            ws="none",
            lifespan="off",
            timeout_graceful_shutdown=2,
        )
        self._server = uvicorn.Server(config)
        # Not the thread's `join`, which takes the thread for ended once Ctrl-C has interrupted it.
        self._ended = threading.Event()
        threading.Thread(target=self._serve, daemon=True).start()

    def __repr__(self) -> str:
        return f"PageServer({self.url!r})"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.stop()

    def open_in_browser(self) -> None:
        """Open it through a private file, since every user can read a browser's arguments."""
        redirect = f'<meta http-equiv="refresh" content="0; url={html.escape(self.url)}">'
        write_text(self._launcher, f"<!doctype html>{redirect}")
        # A browser that runs in the terminal would block until it is closed.
        address = self._launcher.as_uri()
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    def wait(self) -> None:
        """Serve until Ctrl-C."""
        with self, suppress(KeyboardInterrupt):
            # Under Polars' signal handler, a wait with no time limit sleeps through Ctrl-C.
            while not self._ended.wait(0.2):
                pass

    def stop(self) -> None:
        self._server.should_exit = True
        self._ended.wait()
        self._socket.close()

    def _serve(self) -> None:
        try:
            self._server.run([self._socket])
        finally:
            self._ended.set()


def serve_review(study: StudyFolder, reviewer: str, port: int | None = None) -> PageServer:
    session = ReviewSession(study, reviewer)
    with session.open():
        if not session.entries.videos:
            raise ReeltextError("There is nothing to review yet. Run `reeltext build` first.")
    return PageServer(review_app(session), study, f"review/{session.reviewer}", port)


def serve_questions(questionnaire: Questionnaire, port: int | None = None) -> PageServer:
    """The answering page. Its server and its token reach nothing of the review page's."""
    name = f"answer/{questionnaire.person}"
    return PageServer(answering_app(questionnaire), questionnaire.study, name, port)


def _listen(ports: Sequence[int]) -> socket.socket:
    for port in ports:
        with suppress(OSError, OverflowError):
            return socket.create_server((_LOOPBACK, port))
    raise ReeltextError(f"Port {ports[0]} is not free. Choose another with --port.")
