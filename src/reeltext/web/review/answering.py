"""The answering page's routes. They send one question at a time, and never an item's answer."""

import threading
from typing import Any

from pydantic import BaseModel, Field
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from reeltext.evaluation.questionnaire import Posed, Questionnaire
from reeltext.review.forms import MAX_CHARACTERS
from reeltext.review.session import Outdated
from reeltext.web.review import pictures
from reeltext.web.review.routing import body_of, page_app

_FRAMES_PER_CLIP = 2 * pictures.CLIP_FPS


class _Reply(BaseModel):
    key: str
    reply: str = Field(max_length=MAX_CHARACTERS)
    seconds: float = Field(default=0.0, ge=0, allow_inf_nan=False)


class _Routes:
    def __init__(self, questionnaire: Questionnaire) -> None:
        self._questionnaire = questionnaire
        self._lock = threading.Lock()
        self._on_show: Posed | None = None

    def question(self, _request: Request) -> Response:
        with self._lock:
            return JSONResponse(self._next())

    async def answer(self, request: Request) -> Response:
        return JSONResponse(await run_in_threadpool(self._record, await body_of(request, _Reply)))

    def frame(self, request: Request) -> Response:
        posed = self._current(request.path_params["key"])
        start, end = posed.stretch
        return pictures.still(posed.pixels, min(max(request.path_params["time"], start), end))

    def clip(self, request: Request) -> Response:
        """Two seconds of playing, at a speed."""
        posed, time = self._current(request.path_params["key"]), request.path_params["time"]
        step, (start, end) = request.path_params["speed"] / pictures.CLIP_FPS, posed.stretch
        times = (time + number * step for number in range(_FRAMES_PER_CLIP))
        return pictures.clip(posed.pixels, [moment for moment in times if start <= moment <= end])

    def _record(self, reply: _Reply) -> dict[str, Any]:
        with self._lock:
            self._questionnaire.answer(self._current(reply.key), reply.reply, reply.seconds)
            return self._next()

    def _current(self, key: str) -> Posed:
        # After a restart, an open page still shows the question that comes next.
        posed = self._on_show or self._questionnaire.progress().current
        if posed is None or posed.key != key:
            raise Outdated("That question has been answered. Reload the page.")
        return posed

    def _next(self) -> dict[str, Any]:
        progress = self._questionnaire.progress()
        self._on_show = progress.current
        return {
            "person": self._questionnaire.person,
            "answered": progress.answered,
            "remaining": progress.remaining,
            "known": progress.known,
            "question": progress.current and _describe(progress.current),
        }


def _describe(posed: Posed) -> dict[str, Any]:
    """What a model is told, and no more. Even a video's name may give an answer away."""
    video, (start, end) = posed.trial.video, posed.stretch
    return {
        "key": posed.key,
        "task": posed.task.title,
        "prompt": posed.trial.request.prompt,
        "asksForTime": posed.task.asks_for_time,
        "start": start,
        "end": end,
        "ratio": video.width / video.height,
    }


def answering_app(questionnaire: Questionnaire) -> Starlette:
    routes = _Routes(questionnaire)
    return page_app(
        "answer.html",
        [
            Route("/api/question", routes.question),
            Route("/api/answers", routes.answer, methods=["POST"]),
            Route("/api/videos/{key}/frames/{time:float}", routes.frame),
            Route("/api/videos/{key}/clips/{time:float}/{speed:int}", routes.clip),
        ],
    )
