"""Validates an imported benchmark's rows, since its hash shows only that it is unchanged."""

import math
from pathlib import Path
from urllib.parse import urlsplit

from reeltext import limits
from reeltext.errors import ReeltextError
from reeltext.formats.benchmark.bundle import Bundle, PublishedVideo
from reeltext.study.manifest import is_video_id
from reeltext.study.records import Item, JoinedQuestion, Question
from reeltext.study.sources import is_url
from reeltext.study.tables import ITEM_TABLES
from reeltext.study.user_tables.cells import BadCell, parse_answers, parse_text
from reeltext.tasks.catalog import ITEM_TYPES

_TIMES = {"time", "start", "end", "duration", "times"}
# The builder's types are left out, since published benchmarks hold them unchecked.
_OWN_TYPES = {kind.row: kind for kind in ITEM_TYPES.values() if kind not in ITEM_TABLES}


def vet(bundle: Bundle, folder: Path) -> None:
    """Refuse a benchmark with a value that no export writes, or that would stop a later command."""
    rows: list[PublishedVideo | Item | JoinedQuestion] = [*bundle.videos, *bundle.wordings]
    for row in rows + [item for items in bundle.items.values() for item in items]:
        try:
            _vet(row)
        except BadCell as error:
            cause = str(error).partition(". ")[0]
            raise ReeltextError(
                f"{folder} cannot be imported: in {row.id[:60]!r}, {cause}. Tell its author."
            ) from error


def host_of(url: str) -> str:
    try:
        host = urlsplit(url).hostname
    except ValueError:
        host = None
    if not host or not url.isprintable():
        raise BadCell("source: it is not an address")
    return host


def _vet(row: PublishedVideo | Item | JoinedQuestion) -> None:
    for name, value in vars(row).items():
        try:
            _vet_value(name, value)
        except BadCell as error:
            raise BadCell(f"{name}: {error}") from error
    if isinstance(row, Question) and not row.answers:
        raise BadCell("answers: there are none")
    if (kind := _OWN_TYPES.get(type(row))) and (problem := kind.problem(vars(row))):
        raise BadCell(problem)
    if isinstance(row, PublishedVideo):
        if not is_video_id(row.id):
            raise BadCell("id: it is not a plain name")
        if is_url(row.source):
            host_of(row.source)


def _vet_value(name: str, value: object) -> None:
    (parse_answers if isinstance(value, tuple) else parse_text)(value)
    for number in value if isinstance(value, tuple) else [value]:
        if not isinstance(number, float):
            continue
        if not (0 <= number <= limits.VIDEO_SECONDS if name in _TIMES else math.isfinite(number)):
            raise BadCell(f"{number:g} is out of range")
