"""The part of a text that answers a question: a form, a line, a number or a name."""

from collections.abc import Sequence

import regex

from reeltext.retrieval.cues import Cues
from reeltext.retrieval.passage import is_named, pointed_lines
from reeltext.retrieval.query import Query
from reeltext.text.blocks import Block
from reeltext.text.boxes import text_of
from reeltext.text.forms import SCORE
from reeltext.text.likeness import folded

_NUMBER = regex.compile(r"^\W*(?:\p{Lu}{0,3}-?)\d[\d.,/-]*(?:\p{L}{0,2}|%)\W*$")
"""A word that is a number, perhaps with a short prefix or unit: "42", "B12", "3.5kg"."""
_NAME = regex.compile(r"\p{Lu}\p{Ll}[\w'’-]*(?: \p{Lu}\p{Ll}[\w'’-]*)+")
"""Two or more capitalised words, such as "Ada Lovelace"."""
_ITEM_MARK = regex.compile(r"^(?:[•·●▪■◦*>]|\d[.)]?)\s+(?=\p{Lu})")
"""The bullet or number that starts an item of a list."""
_WHOLE_TEXTS = ("line", "sentence", "text", "phrase", "message", "item", "point", "step", "option")
"""Words by which a "which" question asks for a whole text, and not for a name within it."""
_MIN_SENTENCE_WORDS = 6
"""A text this long may be a sentence, of which a question seldom wants the whole."""


def answer_span(text: Block, query: Query, cues: Cues, *, is_echoed: bool) -> str:
    """The part of a block's text that is likeliest to answer the question.

    `is_echoed` is whether the question repeats some of the text, which is then left out.
    """
    forms = [*cues.forms, *([SCORE] if "score" in cues.said and not cues.wants_a_name else [])]
    if match := next(filter(None, (form.search(text.text) for form in forms)), None):
        return str(match[0])
    line = _asked_line(text, query, cues)
    words = line.split()
    named = [is_echoed and is_named(query, word) for word in words]
    if cues.wants_a_number and (number := _number(words, named, cues)):
        return number
    rest = _not_given(words, named, query)
    wants_one = query.says("which") and not (cues.roles or query.says(*_WHOLE_TEXTS))
    if (cues.wants_a_name or wants_one) and (name := _name(rest, text, cues)):
        return name
    return _ITEM_MARK.sub("", rest or line) if cues.turn else rest or line


def _asked_line(text: Block, query: Query, cues: Cues) -> str:
    """The row that the question points to, or the lines in the script that it names; or all."""
    rows = text_of(text.lines).split("\n")
    if len(rows) > 1 and query.says("line", "row") and cues.marks & {"top", "bottom"}:
        return rows[0 if "top" in cues.marks else -1]
    for line in text.lines:
        label, _colon, value = line.text.partition(": ")
        if value and folded(label) in map(folded, query.quotes):
            return line.text
        is_given = all(is_named(query, word) for word in line.text.split())
        if is_given and (pointed := pointed_lines(query, line, text.lines)):
            return " ".join(text_of(pointed).split())
    in_script = [row for row in rows if any(script.search(row) for script in cues.scripts)]
    return " ".join(in_script) if 0 < len(in_script) < len(rows) else text.text


def _not_given(words: Sequence[str], named: Sequence[bool], query: Query) -> str:
    """The words, less those at either end that the question repeats.

    A run of only small words, such as "the" or "of", stays.
    """
    if all(named):
        return ""

    def is_telling(run: Sequence[str]) -> bool:
        return any(is_named(Query((query.gist,)), word) for word in run)

    first, stop = named.index(False), len(named) - named[::-1].index(False)
    first = first if is_telling(words[:first]) else 0
    return " ".join(words[first : stop if is_telling(words[stop:]) else None])


def _number(words: Sequence[str], named: Sequence[bool], cues: Cues) -> str | None:
    """The number nearest after a word that the question names, or else the longest number."""
    places = [i for i, word in enumerate(words) if _NUMBER.match(word) and not named[i]]
    if cues.digits:
        places = [i for i in places if sum(map(str.isdigit, words[i])) == cues.digits] or places
    if not places:
        return None
    if anchors := [i for i, is_given in enumerate(named) if is_given]:
        place = min(places, key=lambda i: min(abs(i - anchor - 0.4) for anchor in anchors))
    else:
        place = max(places, key=lambda i: len(words[i]))
    return words[place].strip(".,;:()")


def _name(rest: str, text: Block, cues: Cues) -> str | None:
    """A side on a scoreboard, or the longest run of capitalised words in a sentence."""
    if text.role == "scoreboard":
        sides = regex.findall(r"(?<!\S)\p{L}{2,}[\p{L}.'-]*(?: \p{L}[\p{L}.'-]*)*(?!\S)", rest)
        return str(sides[-1 if "right" in cues.marks else 0]) if sides else None
    words = rest.split()
    is_sentence = len(words) >= _MIN_SENTENCE_WORDS and 3 * sum(map(str.islower, words)) >= len(
        words
    )
    return max(_NAME.findall(rest), key=len, default=None) if is_sentence else None
