"""Carries a correction from one text to another that repeats some of its words."""

from collections.abc import Iterator, Sequence
from difflib import Match, SequenceMatcher

import regex

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
# A word, a character of a script that has no spaces, or a mark, with the spaces before it.
_TOKEN = regex.compile(rf"\s*(?:[^\W{_UNSPACED}]+|\S)")
_QUOTATION = regex.compile(r'["“«「]\w[^"”»」]*["”»」]')
_MIN_SHARED_WORDS = 4
"""Shorter runs, such as "of the", are shared by accident."""
_MAX_TOKENS = 400


def carry_over(old: str, new: str, other: str) -> str | None:
    """`other`, with the changes from `old` to `new` that fall in passages which it repeats.

    None if a change lies partly in such a passage, so that it cannot be carried over.
    """
    before, after, target = (_TOKEN.findall(text) for text in (old, new, other))
    if max(map(len, (before, after, target))) > _MAX_TOKENS:
        return None
    shared = list(_shared_passages(before, target, 0, len(before)))
    edits = []
    differences = SequenceMatcher(None, _bare(before), _bare(after), autojunk=False).get_opcodes()
    for _tag, start, end, new_start, new_end in (d for d in differences if d[0] != "equal"):
        for passage in shared:
            first, last = passage.a, passage.a + passage.size
            # Words that are put in beside a passage belong to it only if it ends the other text.
            extends = start == end and (
                (start == first and not passage.b)
                or (start == last and passage.b + passage.size == len(target))
            )
            if not extends and not (first < end and start < last):
                continue
            if start < first or end > last:
                return None
            shift = passage.b - passage.a
            edits.append((start + shift, end + shift, after[new_start:new_end]))
    for start, end, words in sorted(edits, reverse=True):
        target[start:end] = words
    return "".join(target).strip()


def _shared_passages(
    tokens: Sequence[str], other: Sequence[str], start: int, end: int
) -> Iterator[Match]:
    """The runs of `tokens[start:end]` that `other` repeats, in whatever order it has them."""
    matcher = SequenceMatcher(None, _folded(tokens), _folded(other), autojunk=False)
    if not (match := matcher.find_longest_match(start, end)).size:
        return
    run = tokens[match.a : match.a + match.size]
    words = sum(token[-1].isalnum() for token in run)
    is_all_of_other = match.size == len(other)
    if words >= _MIN_SHARED_WORDS or is_all_of_other or _QUOTATION.search("".join(run)):
        yield match
    yield from _shared_passages(tokens, other, start, match.a)
    yield from _shared_passages(tokens, other, match.a + match.size, end)


def _bare(tokens: Sequence[str]) -> list[str]:
    return [token.strip() for token in tokens]


def _folded(tokens: Sequence[str]) -> list[str]:
    return [token.strip().casefold() for token in tokens]
