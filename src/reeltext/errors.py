"""Errors that a user can mend."""

import errno
import os
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
# Control characters but for the tab and the line's end, halves of pairs, and bidi overrides.
_UNPRINTABLE = re.compile(r"(?!\r\n)[\0-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\u202d\u202e]")


def printable(text: str) -> str:
    """The text with control characters escaped, so that no terminal or export obeys them."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


NEEDS_WSL = "reeltext runs on Linux and macOS. On Windows, install it inside WSL (`wsl --install`)."


class ReeltextError(Exception):
    """A mistake in the input or the environment. Its message is one line: the cause and the fix."""


class DiskFull(Exception):
    """A write found no room.

    It is neither a ReeltextError nor an OSError, since code that goes on past those, to the next
    video or model, would blame the video, or pay for answers that cannot be stored.
    """

    def __init__(self, place: object, cause: str) -> None:
        super().__init__(place, cause)

    def __str__(self) -> str:
        place, cause = self.args
        return (
            f"Cannot write {place}: {cause}. Finished work is stored: "
            "free some space (see `reeltext cache`) and try again."
        )


def causes(error: BaseException) -> Iterator[BaseException]:
    """An error, and then each one that led to it."""
    seen: set[int] = set()
    link: BaseException | None = error
    while link is not None and id(link) not in seen:
        seen.add(id(link))
        yield link
        link = link.__cause__ or link.__context__


def lack_of_room(error: BaseException) -> str | None:
    """The system's words for it, if this error says that a disk, a quota or a file is full."""
    for number in _NO_ROOM:
        # Polars and safetensors pass on the number only in Rust's wording.
        if getattr(error, "errno", None) == number or f"(os error {number})" in str(error):
            return os.strerror(number).lower()
    return None


def describe_invalid(error: "ValidationError") -> str:
    """Put pydantic's findings on one line, without the values, which may be secrets."""
    problems = []
    for problem in error.errors():
        place = ".".join(str(part) for part in problem["loc"])
        unknown = problem["type"] in {"extra_forbidden", "unexpected_keyword_argument"}
        message = "unknown key" if unknown else problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "union_tag_not_found":  # Such as a model's file with no provider.
            message = f"the key {problem['ctx']['discriminator']} is missing"
        elif problem["type"] == "union_tag_invalid":
            key, choices = problem["ctx"]["discriminator"], problem["ctx"]["expected_tags"]
            message = f"{key} must be one of {choices}"
        problems.append(f"{place}: {message}" if place else message)
    return "; ".join(problems)
