"""What a download takes and gives. Apart from yt-dlp, so that a rerun need not load that."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from reeltext import limits

Failure = Literal["gone", "blocked", "retry", "unreadable"]


class DownloadFailed(Exception):
    """A URL's failure, with the status that its video gets."""

    def __init__(self, status: Failure, cause: str) -> None:
        super().__init__(cause)
        self.status: Failure = status


@dataclass(frozen=True, kw_only=True)
class DownloadOptions:
    """The `[download]` settings, with the cookie file's path made absolute."""

    cookies_file: Path | None = None
    cookies_from_browser: str | None = None
    max_height: int = 1080
    pause_seconds: float = 0.0
    bytes_per_second: int | None = None
    private_hosts: tuple[str, ...] = ()
    trusted: bool = True
    """False for an address that someone else chose: no cookies, and only public hosts."""


class Listing(BaseModel):
    """The addresses of a playlist's videos."""

    entries: list[str]


class Fetched(BaseModel):
    """A finished download: its file's name, and what tells that the file is still whole."""

    file: str
    size: int
    title: str
    sha256: str = ""


def too_many() -> DownloadFailed:
    most = limits.PLAYLIST_VIDEOS
    return DownloadFailed("unreadable", f"it lists more than the limit of {most:,} videos")
