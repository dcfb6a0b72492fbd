"""Scene descriptions: a model's sentence on a frame, cut back to what the picture bears out."""

import re
from functools import cache
from importlib.resources import files
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from reeltext.asking.request import Ask, Request, View
from reeltext.questions.draft import Rejection
from reeltext.questions.funnel import MODEL_ERROR
from reeltext.questions.video_text import VideoText
from reeltext.retrieval.picture_index import PictureIndex
from reeltext.study.settings import Settings
from reeltext.text.boxes import text_of
from reeltext.video.erased import Erased

DESCRIBE_PROMPT = "Describe this scene in one short sentence."
UNDESCRIBED = "no description leads back to its moment"
_SIDE, _MOST_TOKENS = 512, 26
_LEAST_WORDS = 4
_LEAST_MATCH, _AS_WELL = 0.085, 0.025
"""Cosines of SigLIP 2: a text that fits its picture at all, and one that fits another as well."""
_WORD_COST = 0.0007
"""What each word must add to the cosine. A clause that adds less is as often false as true."""
_ON_A_SLIDE = "a slide with a picture ({})"
_A_PAGE = re.compile(r"\bslide\b|web page")
_AROUND, _STOCK_TRIES = 15, 2
_LOOK_ALIKE, _SHARES_A_DESCRIPTION = 0.94, 0.88
_PREAMBLE = re.compile(
    r"^(?:in )?(?:this|the|an animated) (?:image|scene|video|picture|frame|photo)"
    r"(?:,| (?:shows|features|depicts|displays|captures|is of|is)) |^this is ",
    re.IGNORECASE,
)
_QUOTE = re.compile(r'["“][^"”]*["”]?')
_ABOUT_TEXT = (
    r"""["”]|(?<!\w)'|\d|(?<=\s)[A-Z]|\b(?i:say(?:s|ing)|read(?:s|ing)|titled?|label+ed|written"""
    r"|words?|texts?|letters?|numbers?|logos?|named?|called|captions?|scor(?:e|eboard|ing)"
    r"|blur\w*|appears|seems|possibly|likely|indicating|suggesting)\b"
)
_MAKE = re.compile(r"(?<=[a-z] )(?:[A-Z][\w-]+ )+(?=(?:car|bus|truck|van|phone|laptop)s?\b)")
"""A guessed make can be struck alone: "a black Volkswagen car"."""
_CLAUSE = re.compile(
    r"(?=[,;])|(?<![,;])(?= (?:with|and|that|which|while|as|between|featuring|displaying)\b)"
)
_STANDS_ALONE = re.compile(r",? (?:with|and|while) an? ")
"""The start of a clause that still makes sense once the one before it is struck."""


def is_found(pictures: PictureIndex, description: str, time: float) -> bool:
    """Whether searching the video for a description leads back to a moment."""
    match = pictures.match(description)
    return bool(match[pictures.place(time)] >= max(_LEAST_MATCH, match.max() - _AS_WELL))


def moments_like(pictures: PictureIndex, time: float, description: str | None) -> NDArray[np.bool_]:
    """The rows that a viewer could take for a moment: look-alikes, and others that fit as well."""
    alike = pictures.likeness(time) >= _LOOK_ALIKE
    if description is None:
        return alike
    return alike | fitting(pictures, description, pictures.match(description)[pictures.place(time)])


def fitting(pictures: PictureIndex, description: str, own_match: float) -> NDArray[np.bool_]:
    """The rows that fit a description about as well as its own moment does."""
    return pictures.match(description) >= own_match - _AS_WELL


def is_stock(description: str) -> bool:
    """Whether it is a stock phrase, which names only the sort of scene."""
    return description in _stock_scenes()


def text_free_versions(reply: str, on_screen: str = "") -> list[str]:
    """The first sentence without its claims about text, ended at each of its clauses in turn.

    Small models invent words and scores even where the text was painted over. Two words running
    from `on_screen` count as such a claim.
    """
    plain = _QUOTE.sub(_struck, _MAKE.sub("", _PREAMBLE.sub("", reply.strip())))
    sentence, *rest = re.split(r"[.!?](?:\s|$)|\n", plain, maxsplit=1)
    pairs = pairwise(re.findall(r"[^\W\d]{3,}", on_screen))
    claim = re.compile(_ABOUT_TEXT + "".join(f"|(?i:{one} {other})" for one, other in pairs))
    # A reply that was cut short has lost the end of its last clause.
    first, *clauses = _CLAUSE.split(sentence) if rest else _CLAUSE.split(sentence)[:-1] or [""]
    if claim.search(first):
        return []
    versions, follows = [first], True
    for clause in clauses:
        follows = not claim.search(clause) and (follows or bool(_STANDS_ALONE.match(clause)))
        if follows:
            versions.append(versions[-1] + clause)
    whole = (text for text in versions if len(text.split()) >= _LEAST_WORDS and not _dangles(text))
    return [text[0].lower() + text[1:] for text in whole]


def _struck(quote: re.Match[str]) -> str:
    """A quotation as one mark, with the full stop that it may have taken in."""
    return '".' if quote[0].rstrip('"”').endswith(".") else '"'


def _dangles(text: str) -> bool:
    """Whether it stops before its noun, as "books, one" or "with a blue with" would."""
    colours = "white|black|red|blue|green|yellow|orange|purple|pink|brown|gr[ae]y"
    ending = rf"\b(?:an?|the|one|of|in|on|is|are|such|large|small|dark|bright|{colours})$"
    return bool(re.search(rf"{ending}|\ban? (?:{colours})(?:,| with| that)", text))


class Describer:
    """One video's descriptions. Moments that look alike share one, and there are only so many."""

    def __init__(
        self, screen: VideoText, pictures: PictureIndex, settings: Settings, ask: Ask
    ) -> None:
        self._screen, self._pictures, self._ask = screen, pictures, ask
        self._model = settings.questions.describer
        self._most = max(2, settings.questions.per_video * 2 // 3)
        self._written: dict[float, str | Rejection] = {}

    def describe(self, time: float) -> str | Rejection:
        likeness, place = self._pictures.likeness(time), self._pictures.place
        for other in sorted(self._written, key=lambda other: -likeness[place(other)]):
            written, alike = self._written[other], likeness[place(other)]
            if isinstance(written, str) and alike >= _SHARES_A_DESCRIPTION:
                if is_found(self._pictures, written, time):
                    return written
            elif alike >= _LOOK_ALIKE:
                return written
        if len(self._written) >= self._most:
            return Rejection("enough scenes are described")
        self._written[time] = self._write(time)
        return self._written[time]

    def _write(self, time: float) -> str | Rejection:
        screen, pictures = self._screen, self._pictures
        boxes = tuple(line.box for line in screen.at(time) if line.time == time or not line.moving)
        view = View(video=Erased(screen.file, boxes), times=(time,), max_side=_SIDE)
        request = Request(view=view, prompt=DESCRIBE_PROMPT, max_tokens=_MOST_TOKENS)
        (outcome,) = self._ask(self._model, [request], f"Describing {screen.video.video_id}")
        if outcome.answer.status == "error":
            return Rejection(MODEL_ERROR)
        # A clause that makes the match worse is most often invented, and so is a whole sentence
        # that fits no better than a stock phrase does.
        seen = pictures.vectors[pictures.place(time)]
        stock = pictures.encoder.texts(_stock_scenes())
        # A close-up may look like another sport. The moments around it tell which it is.
        near = np.abs(np.asarray(pictures.times) - pictures.times[pictures.place(time)]) <= _AROUND
        fits = stock @ (seen + pictures.vectors[near].mean(axis=0)) / 2

        def is_of_its_sort(text: str) -> bool:
            nearest = (stock @ pictures.encoder.texts([text])[0]).argmax()
            return bool(fits[nearest] >= fits.max() - _AS_WELL)

        versions = text_free_versions(outcome.answer.reply, text_of(screen.at(time)))
        # With its text painted over, all that is left of a slide is its picture.
        on_slide = bool(_A_PAGE.search(_stock_scenes()[int(fits.argmax())]))
        written = (
            map(_ON_A_SLIDE.format, versions) if on_slide else filter(is_of_its_sort, versions)
        )
        fitting_stock = [_stock_scenes()[place] for place in np.argsort(-fits)[:_STOCK_TRIES]]
        first = [text for text in fitting_stock if is_found(pictures, text, time)][:1]
        found = [*(text for text in written if is_found(pictures, text, time)), *first]

        def worth(text: str) -> float:
            match = pictures.match(text)
            own = float(match[pictures.place(time)])
            apart = max(0.0, own - float(np.median(match)) - _AS_WELL)
            return own + apart - _WORD_COST * len(text.split())

        return max(found, key=worth, default=None) or Rejection(UNDESCRIBED)


@cache
def _stock_scenes() -> list[str]:
    return files(__package__).joinpath("stock_scenes.txt").read_text("utf-8").splitlines()
