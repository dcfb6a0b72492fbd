"""Finds where a reply says a given text, and whether it denies it there."""

import re
from collections.abc import Sequence
from itertools import pairwise

from reeltext.metrics import vocabulary as words
from reeltext.metrics.tokens import Token, without_accents
from reeltext.metrics.values import states

Tokens = Sequence[Token]
_MIN_PHONE_DIGITS = 7


def mentions(tokens: Tokens, wanted: Tokens) -> list[range]:
    """The runs of `tokens` that say `wanted`, whatever their case, spacing and punctuation."""
    is_phone_number = sum(map(len, (t.text for t in wanted))) >= _MIN_PHONE_DIGITS and all(
        token.text.lstrip("+").isdigit() or token.text == "+" for token in wanted
    )
    ends = (_end(tokens, start, wanted, is_phone_number) for start in range(len(tokens)))
    return [range(start, end) for start, end in enumerate(ends) if end]


def is_denied(tokens: Tokens, run: range) -> bool:
    """Whether the clause around a run of tokens holds a denial."""
    clauses = {tokens[run[0]].clause, tokens[run[-1]].clause}
    return denies([t for i, t in enumerate(tokens) if t.clause in clauses and i not in run])


def _end(tokens: Tokens, start: int, wanted: Tokens, is_phone_number: bool) -> int | None:
    """Where a mention that begins at `start` ends. "Wi Fi" is "wifi", but "1 2" is not "12"."""
    i, j, given, expected = start, 0, "", ""

    def joined(text: str, token: Token) -> str:
        apart = text[-1:].isdigit() and token.text[:1].isdigit() and not is_phone_number
        return text + "-" * apart + token.text

    while j < len(wanted) or given or expected:
        if not (given or expected) and i < len(tokens):
            one, other = tokens[i].value, wanted[j].value
            if one and other and states(one, other):
                i, j = i + 1, j + 1
                continue
        if len(without_accents(given)) <= len(without_accents(expected)):
            if i == len(tokens):
                return None
            i, given = i + 1, joined(given, tokens[i])
        elif j == len(wanted):
            return None
        else:
            j, expected = j + 1, joined(expected, wanted[j])
        bare, bare_expected = without_accents(given), without_accents(expected)
        if given in (expected, bare_expected) or bare == expected:
            given = expected = ""
        elif not (bare.startswith(bare_expected) or bare_expected.startswith(bare)):
            return None
    return i


def stem(word: str) -> str:
    """A word without its English ending, so that "gates" is "gate"."""
    return re.sub(r"(?<=\w{3})(?:ing|ed|es|e|s)$", "", word)


def denies(tokens: Tokens) -> bool:
    """Whether the tokens hold a denial, such as "not" or "rules out"."""
    texts = [token.text for token in tokens]
    pairs = map("".join, pairwise(texts))  # "rules out"
    return not words.DENIALS.isdisjoint([*texts, *pairs]) or any(
        part in "".join(texts) for part in words.DENYING_PARTS
    )
