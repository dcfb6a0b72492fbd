"""What the review page's routes and the answering page's have in common."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from reeltext.errors import DiskFull, ReeltextError, describe_invalid
from reeltext.review.session import Outdated

_STATIC = Path(__file__).parent / "static"
_Body = TypeVar("_Body", bound=BaseModel)


def page_app(page: str, routes: Sequence[Route]) -> Starlette:
    """An app that serves one of the static pages and its API. Errors are sent as plain text."""
    return Starlette(
        routes=[
            Route("/", lambda _request: FileResponse(_STATIC / page)),
            *routes,
            Mount("/", StaticFiles(directory=_STATIC)),
        ],
        exception_handlers={
            Outdated: _as_text(409),
            ReeltextError: _as_text(400),
            DiskFull: _as_text(507),
            OSError: _as_text(500),
        },
    )


async def body_of(request: Request, shape: type[_Body]) -> _Body:
    try:
        return shape.model_validate_json(await request.body())
    except ValidationError as error:
        raise ReeltextError(f"{describe_invalid(error)}. Reload the page.") from error


def _as_text(status: int) -> Callable[[Request, Exception], Response]:
    return lambda _request, error: PlainTextResponse(str(error), status)
