"""What a question says about the text that it is after."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from reeltext.text.likeness import letters

# Chinese and Japanese have no spaces, so each of their characters counts as a word.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
_QUOTE = re.compile(
    r'"([^"]+)"|“([^“”]+)”|«([^«»]+)»|「([^「」]+)」|(?<!\w)[\'‘](\w.*?)[\'’](?!\w)'
)
_ASKING = """a about above after an and any appear appeared appears are as at be before below
    beneath beside by can come comes did directly displayed do does first follows for frame from
    given has have heading how i in is it its label line listed many much next number of on or
    read reads right s say says screen show shown shows slide text that the there this time title
    to under underneath video was were what when where which who whose why with word words
    written"""
"""Stop words, which only phrase a question, and so are not sought on screen."""


def words_of(text: str) -> list[str]:
    """The words of a text, in lower case and Unicode's NFKC."""
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold())


@dataclass(frozen=True)
class Query:
    """The words of a question that may be on screen."""

    quotes: tuple[str, ...]
    unquoted: tuple[str, ...] = ()
    """The words outside quotation marks, in lower case."""

    @classmethod
    def of_question(cls, question: str) -> Self:
        quotes = (match[match.lastindex or 0] for match in _QUOTE.finditer(question))
        return cls(tuple(filter(letters, quotes)), tuple(words_of(_QUOTE.sub(" ", question))))

    @cached_property
    def quoted_words(self) -> list[str]:
        return [word for quote in self.quotes for word in words_of(quote)]

    @cached_property
    def words(self) -> list[str]:
        """The words to seek on screen: all that are quoted, and the others but for stop words."""
        asking = set(_ASKING.split())
        telling = (word for word in self.unquoted if word not in asking)
        return list(dict.fromkeys([*self.quoted_words, *telling]))

    @property
    def gist(self) -> str:
        return " ".join(self.words)

    def says(self, *words: str) -> bool:
        """Whether any of `words` is in the question, outside its quotations."""
        return not set(words).isdisjoint(self.unquoted)
