"""Tags: the words by which items are grouped and chosen."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import polars as pl

from reeltext.study.records import Item, Question
from reeltext.study.user_tables.cells import BadCell, parse_answers

GENERATED, IMPORTED, REVIEWED = ORIGINS = ("origin:generated", "origin:imported", "origin:reviewed")
MOST_TAGS, LONGEST_TAG = 50, 80
_SEPARATOR = re.compile(r"[,;|\r\n\t、]|(?<![^\s,;|、])#(?=\w)")
_SCRIPTS = {"cjk": "han", "hiragana": "kana", "katakana": "kana", "katakana-hiragana": "kana"}


def parse_tags(value: object) -> tuple[str, ...]:
    """The tags in a list, or in a text such as `night, Small text` or `#night #small`.

    They come back in lower case.
    """
    cells = (_unbracketed(unicodedata.normalize("NFKC", cell)) for cell in parse_answers(value))
    words = (" ".join(part.lower().split()) for cell in cells for part in _SEPARATOR.split(cell))
    tags = tuple(dict.fromkeys(re.sub(" ?: ?", ":", word) for word in words if word))
    if len(tags) > MOST_TAGS:
        raise BadCell(f"it is over the limit of {MOST_TAGS} tags. Give fewer")
    for tag in tags:
        if len(tag) > LONGEST_TAG or not tag.isprintable():
            raise BadCell(
                f"{tag[:40]!r} is no tag. Use up to {LONGEST_TAG} printable characters, "
                "with commas between tags"
            )
    return tags


def tags_of(item: Item) -> tuple[str, ...]:
    """The item's own tags, its origin, and what the builder knows of it."""
    origin = GENERATED if item.review == "unreviewed" else REVIEWED
    if item.generator == "import":
        origin = IMPORTED
    known: dict[str, str | None] = {}
    if isinstance(item, Question) and origin != IMPORTED:
        known = {"kind": item.kind, "role": item.role, "script": _script("".join(item.answers))}
    own = (tag for tag in item.tags if tag not in ORIGINS)
    built = (f"{facet}:{value}" for facet, value in known.items() if value)
    return tuple(dict.fromkeys([origin, *own, *built]))


def has_tags(tags: Sequence[str], wanted: Iterable[str]) -> bool:
    """Tags with one prefix, or with none, are alternatives. Different prefixes must all hold."""
    return all(not group.isdisjoint(tags) for group in _by_prefix(wanted))


def tagged(wanted: Iterable[str]) -> pl.Expr:
    """An expression for whether the column `tags` has the wanted ones, as in `has_tags`."""
    holds = pl.col("tags").list.contains
    return pl.all_horizontal(True, *(pl.any_horizontal(map(holds, g)) for g in _by_prefix(wanted)))


def _unbracketed(cell: str) -> str:
    return re.sub(r"(?s)\A\s*\[(.*)\]\s*\Z", r"\1", cell)


def _by_prefix(tags: Iterable[str]) -> Iterable[set[str]]:
    groups = defaultdict(set)
    for tag in tags:
        groups[tag.partition(":")[0] if ":" in tag else ""].add(tag)
    return groups.values()


def _script(text: str) -> str | None:
    """The script of most of a text's letters, by their names in Unicode."""
    letters = filter(str.isalpha, unicodedata.normalize("NFKC", text))
    names = (unicodedata.name(letter, "other").partition(" ")[0].lower() for letter in letters)
    if counts := Counter(_SCRIPTS.get(name, name) for name in names):
        return counts.most_common(1)[0][0]
    return "digits" if any(map(str.isdigit, text)) else None
