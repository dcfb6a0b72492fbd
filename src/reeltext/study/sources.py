"""Finding videos in folders, and naming things after them."""

import os
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

import regex

from reeltext import limits
from reeltext.errors import ReeltextError
from reeltext.files import content_key
from reeltext.progress import say

STILL_SUFFIXES = frozenset(
    {".avif", ".bmp", ".heic", ".heif", ".jfif", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"}
    | {".apng", ".gif"}
)
VIDEO_SUFFIXES = frozenset(
    [
        ".3gp",
        ".avi",
        ".flv",
        ".m2ts",
        ".m4v",
        ".mkv",
        ".mov",
        ".mp4",
        ".mpeg",
        ".mpg",
        ".mts",
        ".mxf",
        ".ogv",
        ".ts",
        ".webm",
        ".wmv",
    ]
)
DEFAULT_DOMAIN = "general"
_MADE_BY_A_STUDY = {"backup", "cache", "downloaded_videos", "paid", "report", "tables"}


def is_url(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def slug(name: str) -> str:
    """A name in plain ASCII, such as `life_record` for `Life Record`.

    A name in another script gets a short hash, to keep it apart from others.
    """
    letters = unicodedata.normalize("NFKD", name.strip().casefold())
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    kept = re.sub(r"[^a-z0-9.-]+", "_", plain).strip("_.-")[:60]
    if kept and not any(letter.isalnum() and not letter.isascii() for letter in plain):
        return kept
    return f"{kept or 'x'}-{content_key(letters)[:6]}"


def legible_slug(name: str) -> str:
    """Like `slug`, but other scripts stay, as do the signs of `C++`, `C#` and `.NET`."""
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold())
    plain = regex.sub(r"(?<=\p{Latin})\p{M}+", "", unicodedata.normalize("NFD", folded))
    words = regex.sub(r"[^\p{L}\p{M}\p{N}.+#-]+", "_", unicodedata.normalize("NFC", plain))
    dot = "." if regex.match(r"\s*\.[\p{L}\p{N}]", folded) else ""
    kept = dot + words.strip("_.-")[:60].rstrip("_.-")
    return kept if any(map(str.isalnum, kept)) else slug(name)


def domain_name(name: str) -> str:
    """A domain's partition key. `all` is taken by the leaderboard's overall row."""
    domain = legible_slug(name) if name.strip() else DEFAULT_DOMAIN
    return "all_videos" if domain == "all" else domain


def locate(source: str, folder: Path) -> Path:
    """The absolute path that a source names, where a relative one starts from `folder`.

    Links are not followed, since the link's name is the one that the user knows.
    """
    # macOS stores accents as separate characters, and keyboards type them composed. NFKC also
    # undoes the no-break spaces of a name that was copied from a page.
    spellings = (source, *(unicodedata.normalize(form, source) for form in ("NFC", "NFD", "NFKC")))
    paths = [
        Path(os.path.normpath(folder.absolute() / os.path.expanduser(spelling)))  # noqa: PTH111
        for spelling in dict.fromkeys(spellings)
    ]
    return next(filter(os.path.lexists, paths), paths[0])


def videos_under(folder: Path) -> list[Path]:
    """A folder's videos; or, if it has none, its still images."""
    videos, stills = media_under(folder)
    return videos or stills


def media_under(folder: Path) -> tuple[list[Path], list[Path]]:
    """Videos and still images at any depth, in order: none hidden, and none that a study made."""
    videos: list[Path] = []
    stills: list[Path] = []
    for file in _walk(folder, through_links=True):
        if (suffix := file.suffix.lower()) not in VIDEO_SUFFIXES | STILL_SUFFIXES:
            continue
        if is_nameable(file):
            (videos if suffix in VIDEO_SUFFIXES else stills).append(file)
        else:
            say(f"Left out {str(file)!a}: its name is not UTF-8. Rename it.")
    return videos, stills


def files_under(folder: Path, pattern: str) -> list[Path]:
    """Plain files whose names match, sorted. Links to folders are not followed."""
    found = _walk(folder, through_links=False)
    return sorted(file for file in found if file.match(pattern) and file.is_file())


def _walk(folder: Path, *, through_links: bool) -> Iterator[Path]:
    visited = set()
    for place, subfolders, names in os.walk(folder, followlinks=through_links):
        real = Path(place).resolve()
        if real in visited or is_made_by_a_study(real):
            subfolders.clear()
            continue
        if len(Path(place).parts) - len(folder.parts) > limits.FOLDER_DEPTH:
            raise ReeltextError(
                f"{folder} has folders nested deeper than the limit of {limits.FOLDER_DEPTH} "
                "levels. Name one further down."
            )
        visited.add(real)
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        yield from (Path(place, name) for name in sorted(names) if not name.startswith("."))


def is_made_by_a_study(path: Path) -> bool:
    return any(
        folder.name in _MADE_BY_A_STUDY and (folder.parent / "study.toml").exists()
        for folder in (path, *path.parents)
    )


def is_nameable(path: Path) -> bool:
    """Whether the path can be written in a table."""
    return not re.search(r"[\ud800-\udfff]", str(path))
