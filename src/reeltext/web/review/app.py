"""The review page's routes."""

from collections.abc import Callable
from itertools import chain
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response, StreamingResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from reeltext.errors import DiskFull, ReeltextError, describe_invalid
from reeltext.review.decisions import Decision
from reeltext.review.forms import FORMS
from reeltext.review.session import Conflict, ReviewSession
from reeltext.study.records import Video
from reeltext.web.review import pictures
from reeltext.web.review.feed import Feed
from reeltext.web.review.guard import SameOriginOnly

_MOST_PLACES = 200
_KEYED_BY_CONTENT = {"Cache-Control": "private, max-age=86400, immutable"}


class _Poll(BaseModel):
    """How much the page knows, and the items that it would like to show next."""

    cursor: str = ""
    wanted: list[str] = []


class _Order(_Poll):
    """What the page asks for. `add` names a table and a video; `undo` names nothing."""

    action: Literal["keep", "reject", "add", "undo"]
    handle: str = ""
    version: str = ""
    table: str = ""
    video: str = ""
    fields: dict[str, str | list[str]] = {}


_Body = TypeVar("_Body", bound=_Poll)


class _Routes:
    def __init__(self, session: ReviewSession) -> None:
        self._session = session
        self._feed = Feed(session)

    def items(self, request: Request) -> Response:
        with self._session.open():
            return JSONResponse(self._feed.since(request.query_params.get("since", "")))

    async def claim(self, request: Request) -> Response:
        return JSONResponse(await run_in_threadpool(self._answer, await _body(request, _Poll)))

    async def decide(self, request: Request) -> Response:
        return JSONResponse(await run_in_threadpool(self._carry_out, await _body(request, _Order)))

    def places(self, request: Request) -> Response:
        text = request.query_params.get("text", "")
        spans = self._session.places.of(self._video(request.path_params["video"]).video_id, text)
        listed = spans.head(_MOST_PLACES).select("text", "start", "end", "time", "box")
        return JSONResponse({"count": spans.height, "spans": listed.to_dicts()})

    def frame(self, request: Request) -> Response:
        file = self._session.study.file_of(self._video(request.path_params["video"]))
        jpeg = pictures.still(file, request.path_params["time"])
        return Response(jpeg, media_type="image/jpeg", headers=_KEYED_BY_CONTENT)

    def clip(self, request: Request) -> Response:
        video, time = self._video(request.path_params["video"]), request.path_params["time"]
        lines = pictures.clip(self._session.study.file_of(video), time, video.duration)
        # Once the stream has begun, an unreadable file can no longer be reported.
        first = next(lines, "")
        return StreamingResponse(chain([first], lines), media_type="application/x-ndjson")

    def _answer(self, poll: _Poll) -> dict[str, Any]:
        with self._session.open():
            return self._news(poll)

    def _carry_out(self, order: _Order) -> dict[str, Any]:
        with self._session.open():
            decision = self._decision(order)
            about = self._session.latest() if decision.undoes else decision
            self._session.save([decision])
            return self._news(order) | {"handle": about.handle, "action": about.action}

    def _news(self, poll: _Poll) -> dict[str, Any]:
        return self._feed.since(poll.cursor) | {"taken": self._session.claims.renew(poll.wanted)}

    def _decision(self, order: _Order) -> Decision:
        session = self._session
        if order.action == "undo":
            return session.undo()
        if order.action != "add":
            entry = session.find(order.handle, order.version)
            return (
                session.keep(entry, order.fields)
                if order.action == "keep"
                else session.reject(entry)
            )
        if order.table not in FORMS:
            raise ReeltextError("No such table is reviewed. Reload the page.")
        decision = session.add(FORMS[order.table], self._video(order.video), order.fields)
        if session.exists(decision):
            raise ReeltextError("This item has been added before. Find it in the list.")
        return decision

    def _video(self, key: str) -> Video:
        if (video := self._session.entries.videos.get(key)) is None:
            raise Conflict("This video is no longer in the study.")
        return video


async def _body(request: Request, shape: type[_Body]) -> _Body:
    try:
        return shape.model_validate_json(await request.body())
    except ValidationError as error:
        raise ReeltextError(f"{describe_invalid(error)}. Reload the page.") from error


def _as_text(status: int) -> Callable[[Request, Exception], Response]:
    return lambda _request, error: PlainTextResponse(str(error), status)


def create_app(session: ReviewSession) -> Starlette:
    """Videos are named by content key, so no request can name a path."""
    routes = _Routes(session)
    return Starlette(
        routes=[
            Route("/api/items", routes.items),
            Route("/api/claims", routes.claim, methods=["POST"]),
            Route("/api/decisions", routes.decide, methods=["POST"]),
            Route("/api/videos/{video}/places", routes.places),
            Route("/api/videos/{video}/frames/{time:float}", routes.frame),
            Route("/api/videos/{video}/clips/{time:float}", routes.clip),
            Mount("/", StaticFiles(directory=Path(__file__).parent / "static", html=True)),
        ],
        middleware=[Middleware(SameOriginOnly)],
        exception_handlers={
            Conflict: _as_text(409),
            ReeltextError: _as_text(400),
            DiskFull: _as_text(507),
            OSError: _as_text(500),
        },
    )
