"""Videos and playlists from the web. What has been fetched once is never asked for again."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Self

from pydantic import TypeAdapter, ValidationError

from reeltext import limits
from reeltext.files import content_key, file_hash, read_cached, write_cached
from reeltext.progress import taking_turns
from reeltext.video.fetching import DownloadFailed, DownloadOptions, Fetched, Listing, too_many

_NOTE = TypeAdapter[Listing | Fetched](Listing | Fetched)


@dataclass(frozen=True)
class Download:
    """One video of a URL: its file, or why there is none."""

    url: str
    result: Path | DownloadFailed
    title: str = ""


@dataclass(frozen=True)
class Downloader:
    """Fetches URLs into a folder, which is also its record of what is finished."""

    folder: Path
    options: DownloadOptions
    hashes: Path | None = None
    """Where the hashes of unchanged files are remembered."""

    def for_strangers(self) -> Self:
        """A downloader for addresses that someone else chose: no cookies, and no private host."""
        return replace(self, options=replace(self.options, trusted=False))

    def fetch(self, url: str, *, offline: bool = False) -> list[Download]:
        """The video at `url`, or each one of its playlist. A failure is returned, not raised.

        Failures are not remembered, so the next call tries them again. With `offline`, whatever
        is not here yet is left out.
        """
        coming = self._fetch(url, offline, parents=())
        found = list(islice(coming, limits.PLAYLIST_VIDEOS))
        return found if next(coming, None) is None else [*found, Download(url, too_many())]

    def _fetch(self, url: str, offline: bool, parents: tuple[str, ...]) -> Iterator[Download]:
        place = self.folder / content_key(url, self.options.max_height)
        try:
            note = self._finished(place) or (None if offline else self._download(url, place))
        except DownloadFailed as failure:
            yield Download(url, failure)
            return
        match note:
            case Fetched():
                yield Download(url, place / note.file, note.title)
            case Listing() if url in parents or len(parents) >= limits.PLAYLIST_DEPTH:
                cause = f"its playlists nest deeper than the limit of {limits.PLAYLIST_DEPTH}"
                yield Download(url, DownloadFailed("unreadable", cause))
            case Listing():
                for entry in note.entries:
                    yield from self._fetch(entry, offline, (*parents, url))

    def _download(self, url: str, place: Path) -> Listing | Fetched:
        from reeltext.video.ytdlp import download_or_list

        with taking_turns(place / "lock", f"downloading {url}"):
            if note := self._finished(place):
                return note
            note = download_or_list(url, place, self.options)
            if isinstance(note, Fetched):
                note.sha256 = self._hash(place / note.file)
            write_cached(place / "note.json", note.model_dump())
            return note

    def _finished(self, place: Path) -> Listing | Fetched | None:
        """The note that a finished download or listing leaves, unless it or its file is damaged."""
        try:
            note = _NOTE.validate_python(read_cached(place / "note.json"))
            if isinstance(note, Listing):
                return note
            video = place / note.file
            whole = video.stat().st_size == note.size and note.sha256 == self._hash(video)
        except (OSError, ValidationError):
            return None
        return note if whole else None

    def _hash(self, file: Path) -> str:
        return file_hash(file, self.hashes)
