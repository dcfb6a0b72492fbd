"""Answers from the timeline alone, with no model."""

import re

from rapidfuzz import fuzz

from reeltext.retrieval.passage import answering_lines, unnamed_words
from reeltext.retrieval.query import Query
from reeltext.retrieval.text_search import Match, TextIndex
from reeltext.text.span import WHOLE, Window

_PUNCTUATION = " .,:;!?=-–—\"'()"


def best_match(index: TextIndex, question: str, window: Window = WHOLE) -> Match | None:
    """The span that best matches a question's words, if any does."""
    return next(index.rank(Query.of_question(question), window), None)


def look_up(index: TextIndex, question: str, window: Window = WHOLE) -> str:
    """The text at the best match that the question does not already give; empty with no match."""
    if not (match := best_match(index, question, window)):
        return ""
    query, named = Query.of_question(question), match.span
    time = named.time if window[0] <= named.time < window[1] else max(named.start, window[0])
    line = answering_lines(query, named, index.at(time))[0]
    if line is not named:
        return line.text.strip(_PUNCTUATION)
    rest = _after_quote(query, line.text) or " ".join(unnamed_words(query, line))
    if query.says("after", "follows") and query.says("word", "number"):
        rest = re.split(r"\s", rest)[0]
    return rest.strip(_PUNCTUATION)


def _after_quote(query: Query, text: str) -> str:
    """The part of `text` that follows the question's last quotation."""
    found = query.quotes and fuzz.partial_ratio_alignment(query.quotes[-1].lower(), text.lower())
    return text[found.dest_end :].lstrip(_PUNCTUATION) if found else ""
