"""The review page's routes. Videos are named by content key, so no request can name a path."""

from dataclasses import asdict
from typing import Any, Literal

from pydantic import BaseModel
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from reeltext.errors import ReeltextError
from reeltext.review.decisions import Decision
from reeltext.review.forms import FORMS
from reeltext.review.rivals import moment_lists
from reeltext.review.session import Outdated, ReviewSession
from reeltext.study.records import Question, Video
from reeltext.web.review import pictures
from reeltext.web.review.feed import Feed
from reeltext.web.review.routing import body_of, page_app

_CLIP_SECONDS_EACH_SIDE = 3


class _Poll(BaseModel):
    """How much the page knows, and the items that it would like to show next."""

    cursor: str = ""
    wanted: list[str] = []


class _Order(_Poll):
    """What the page asks for. `add` names a table and a video; `undo` names nothing."""

    action: Literal["keep", "reject", "adopt", "add", "undo"]
    handle: str = ""
    version: str = ""
    verdict: str = ""
    """For `adopt`, the id of the verdict that resolves a conflict."""
    table: str = ""
    video: str = ""
    fields: dict[str, str | list[str]] = {}


class _Routes:
    def __init__(self, session: ReviewSession) -> None:
        self._session = session
        self._feed = Feed(session)

    def items(self, request: Request) -> Response:
        with self._session.open():
            return JSONResponse(self._feed.since(request.query_params.get("since", "")))

    async def claim(self, request: Request) -> Response:
        return JSONResponse(await run_in_threadpool(self._answer, await body_of(request, _Poll)))

    async def decide(self, request: Request) -> Response:
        return JSONResponse(
            await run_in_threadpool(self._carry_out, await body_of(request, _Order))
        )

    def moments(self, request: Request) -> Response:
        with self._session.open():
            entry, places = self._session.find(request.path_params["handle"]), self._session.places
        if not isinstance(entry.item, Question):
            return JSONResponse([])
        lists = moment_lists(entry.item, places.in_video(entry.video.video_id))
        return JSONResponse([asdict(listed) for listed in lists])

    def frame(self, request: Request) -> Response:
        file = self._session.study.file_of(self._video(request.path_params["video"]))
        return pictures.still(file, request.path_params["time"])

    def clip(self, request: Request) -> Response:
        video, time = self._video(request.path_params["video"]), request.path_params["time"]
        reach = _CLIP_SECONDS_EACH_SIDE * pictures.CLIP_FPS
        around = (time + step / pictures.CLIP_FPS for step in range(-reach, reach + 1))
        times = [moment for moment in around if 0 <= moment <= video.duration]
        return pictures.clip(self._session.study.file_of(video), times)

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
            if order.action == "adopt":
                return session.adopt(entry, order.verdict)
            if order.action == "reject":
                return session.reject(entry)
            return session.keep(entry, order.fields)
        if order.table not in FORMS:
            raise ReeltextError("No such table is reviewed. Reload the page.")
        decision = session.add(FORMS[order.table], self._video(order.video), order.fields)
        if session.exists(decision):
            raise ReeltextError("This item has been added before. Find it in the list.")
        return decision

    def _video(self, key: str) -> Video:
        if (video := self._session.entries.videos.get(key)) is None:
            raise Outdated("This video is no longer in the study.")
        return video


def review_app(session: ReviewSession) -> Starlette:
    routes = _Routes(session)
    return page_app(
        "review.html",
        [
            Route("/api/items", routes.items),
            Route("/api/items/{handle}/moments", routes.moments),
            Route("/api/claims", routes.claim, methods=["POST"]),
            Route("/api/decisions", routes.decide, methods=["POST"]),
            Route("/api/videos/{video}/frames/{time:float}", routes.frame),
            Route("/api/videos/{video}/clips/{time:float}", routes.clip),
        ],
    )
