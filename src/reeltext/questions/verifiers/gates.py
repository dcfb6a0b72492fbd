"""The checks that need only the timeline. Each returns why a draft fails, or None."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from itertools import pairwise

from reeltext.metrics.anls import normalise
from reeltext.questions.answers import flaw
from reeltext.questions.context import Context
from reeltext.questions.draft import Draft, Excerpt
from reeltext.questions.video_text import FLICKER_SECONDS, VideoText
from reeltext.study.records import Question
from reeltext.text.blocks import Block, word_count
from reeltext.text.boxes import same_place
from reeltext.text.likeness import identity, is_part
from reeltext.text.personal import holds_personal_data
from reeltext.text.span import Span

MANY_PLACES = "more than one place fits"
PERSONAL_DATA = "it holds personal data"
MAX_ANSWER_WORDS = 14
"""With more, an answer would not fit in the 32 tokens that a model is given."""
_MAX_QUOTED_WORDS = 24


def check_privacy(_context: Context, draft: Draft) -> str | None:
    """Rejects personal data, also where only the label beside a value gives it away."""
    blocks = (excerpt.block.text for excerpt in (draft.answer, *draft.quotes))
    return PERSONAL_DATA if any(map(holds_personal_data, (draft.question, *blocks))) else None


def check_key_frame(context: Context, draft: Draft) -> str | None:
    """Rejects text that no key frame shows, because it is too brief or the filter refused it."""
    first, stop = (bisect_left(context.key_times, time) for time in draft.shown)
    return None if first < stop else "no key frame shows it"


def check_wording(context: Context, draft: Draft) -> str | None:
    """Rejects an answer or a quotation that is unclear or cut, and an answer that is given away."""
    if answer_in_question(draft.question, [draft.answer.words]):
        return "the answer is in the question"
    too_long = (word_count(quote.words) > _MAX_QUOTED_WORDS for quote in draft.quotes)
    if word_count(draft.answer.words) > MAX_ANSWER_WORDS or any(too_long):
        return "too long"
    if any('"' in quote.words for quote in draft.quotes):
        return "it would quote a quotation"
    flaws = (flaw(each.words, each.block, context.text) for each in (draft.answer, *draft.quotes))
    return next(filter(None, flaws), None)


def check_one_place(context: Context, draft: Draft) -> str | None:
    """Rejects a question whose quotation also stands in some other text of the video."""
    # A score's generator has compared every moment at which the clock shows its time.
    quotes = (quote for quote in draft.quotes if quote.block.role not in {"scoreboard", "clock"})
    is_ambiguous = any(_shows_elsewhere(quote, context.text) for quote in quotes)
    return MANY_PLACES if is_ambiguous else None


def _shows_elsewhere(quote: Excerpt, text: VideoText) -> bool:
    rows = [line.text for line in quote.block.lines]
    phrase = max(rows, key=len) if len(rows) > 1 else quote.words
    return not all(_is_same_showing(line, quote.block) for line in text.showing(phrase))


def _is_same_showing(line: Span, block: Block) -> bool:
    """Whether a line is the block's own, or a reading of it while it is typed or flickers."""
    gap = max(block.start - line.end, line.start - block.end)
    is_same_text = identity(line.text) == identity(block.text) or is_part(line.text, block.text)
    is_nearby = gap <= FLICKER_SECONDS and same_place(line.box, block.box)
    return line in block.lines or (is_nearby and is_same_text)


def answer_in_question(question: str, answers: Iterable[str]) -> bool:
    """Whether any answer is there as whole words, whatever their case and punctuation."""
    asked = " ".join(_words(question))
    return any(words and f" {' '.join(words)} " in f" {asked} " for words in map(_words, answers))


def _words(text: str) -> list[str]:
    # Chinese and Japanese put no spaces between words, so each character counts as one.
    return re.findall(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+", normalise(text))


def evidence_inside(question: Question, duration: float) -> bool:
    """Whether the times that a question has are in order and within its video."""
    moments = (0.0, question.start, question.time, question.end, duration + 1e-3)
    return all(a <= b for a, b in pairwise(moment for moment in moments if moment is not None))
