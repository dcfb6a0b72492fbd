"""The secret in a local page's address, which keeps the machine's other users out."""

import hmac
import os
import secrets
from pathlib import Path

from starlette.responses import PlainTextResponse
from starlette.routing import Mount, Router
from starlette.types import ASGIApp, Receive, Scope, Send

from reeltext.files import replacing

_TOKEN_CHARACTERS = 32


def page_token(study_root: Path, page: str) -> str:
    """The same for a user and a page every time, so that open tabs and old links keep working."""
    file = private_folder(study_root) / "secret"
    if not file.exists():
        with replacing(file) as scratch:
            scratch.write_text(secrets.token_hex())
    return hmac.new(file.read_bytes(), page.encode(), "sha256").hexdigest()[:_TOKEN_CHARACTERS]


def private_folder(study_root: Path) -> Path:
    """A folder in the study's cache that only this user can open."""
    folder = study_root / "cache" / f"private-{os.getuid()}"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.chmod(0o700)  # A copy of the study may have lost the mode.
    return folder


def behind_token(app: ASGIApp, token: str) -> ASGIApp:
    """`app` at the path `/TOKEN/`. Every other path is refused."""
    mounted = Router([Mount(f"/{token}", app)])
    refusal = PlainTextResponse("Open the whole address that reeltext gave you.", 403)

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        given = scope["path"].removeprefix("/").partition("/")[0]
        is_right = hmac.compare_digest(given.encode(), token.encode())
        await (mounted if is_right else refusal)(scope, receive, send)

    return guarded
