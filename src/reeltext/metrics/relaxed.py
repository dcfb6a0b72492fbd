"""Relaxed accuracy: whether a reader would call a reply right, decided without a model.

The reply must hold a reference word for word, or an equal value in another form, and must give
it as its answer. A wrong credit is the worse fault, so every doubt counts against the reply.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from reeltext.metrics import vocabulary as words
from reeltext.metrics.anls import accuracy
from reeltext.metrics.answers import final_answer
from reeltext.metrics.mentions import Tokens, mentions, stem
from reeltext.metrics.reply import Reply
from reeltext.metrics.tokens import tokens_of

MAX_CHARACTERS = 2000
"""A longer reply, or reference, is right only if it is exact."""
_ASKS_FOR_A_COPY = re.compile(
    r"\bwhat (?:does|do|did)\b.*\b(?:say|read)\b|\btranscribe\b"
    r"|\b(?:what|which)(?: is| was| are)?(?: the)?(?: \w+)? "
    r"(?:text|words?|line|subtitle|caption|title|heading|headline|written)\b",
    re.IGNORECASE,
)


def relaxed_accuracy(prediction: str, answers: Iterable[str], question: str = "") -> float:
    """1 if the reply gives one of the `answers`, and otherwise 0.

    "It costs $4.50" is right for `4.5`, and "2:30 pm" for `14:30`. A misspelling, a denial and a
    list of guesses are wrong. With the `question`, words that only repeat it earn nothing, and
    words of a reference that it already gives may be left out, as "Gate" in "Which gate?".
    """
    references = [answer for answer in answers if answer.strip()]
    reply = final_answer(prediction, references, verbatim=True, brief=True)
    if accuracy(reply, references):
        return 1.0
    if len(reply) > MAX_CHARACTERS:
        return 0.0
    usable = [tokens_of(text) for text in references if len(text) <= MAX_CHARACTERS]
    return float(
        any(
            _gives(reply, reference, question[:MAX_CHARACTERS]) for reference in usable if reference
        )
    )


def _gives(text: str, reference: Tokens, question: str) -> bool:
    tokens, asked = tokens_of(text), tokens_of(question)
    if any(token.text == "version" for token in asked):  # 3.10 is not 3.1.
        reference = [
            replace(token, value=None) if "." in token.text else token for token in reference
        ]
    for wanted in _forms(reference, asked):
        if runs := mentions(tokens, wanted):
            reply = Reply(tokens, runs, reference, asked, bool(_ASKS_FOR_A_COPY.search(question)))
            return reply.gives_its_mention()
    return False


def _forms(reference: Tokens, asked: Tokens) -> Iterator[Tokens]:
    """The reference, then without a leading article, then without a noun that the question gave."""
    yield reference
    if (
        reference[0].text in {"the", "a", "an"}
        and reference[1:]
        and reference[1].text[1:].isalpha()
    ):
        yield (reference := reference[1:])
    given = {stem(token.text) for token in asked if not token.value and len(token.text) > 2}
    if len(reference) > 1 and not mentions(asked, reference):
        if stem(reference[0].text) in given - words.FRAMING - words.DENIALS:
            yield reference[1:]
        if stem(reference[-1].text) in given - words.FRAMING - words.DENIALS:
            yield reference[:-1]
