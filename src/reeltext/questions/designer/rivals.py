"""A draft's rival moments: those most likely to fit its question and give another answer."""

import math
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, islice

from reeltext.questions.designer.evidence import Evidence, lines_showing
from reeltext.questions.designer.proposals import Draft
from reeltext.questions.designer.survey import Survey

_MAX_RIVALS = 5
_UNREAD_SECONDS = 2.0
"""How long an answer that OCR did not read is taken to show, on either side of its moment."""
_MIN_GAP_SECONDS = 1.0
_NEAR_SECONDS = 10.0


class Rivals:
    """Finds rival moments in one video."""

    def __init__(self, survey: Survey) -> None:
        self._survey = survey

    def of(self, draft: Draft, evidence: Evidence | None, known: Sequence[float]) -> list[float]:
        """Up to five times, in order.

        After the `known` rivals come the moments just before and after the answer shows, one
        that shows the question's words, and those that look most alike.
        """
        start, end = draft.time - _UNREAD_SECONDS, draft.time + _UNREAD_SECONDS
        if evidence:
            start, end = evidence.start, evidence.end
        shown = list(draft.times)

        def unseen(times: Iterator[float]) -> Iterator[float]:
            for time in times:
                is_apart = all(abs(time - other) >= _MIN_GAP_SECONDS for other in shown)
                if is_apart and not self._shows_answer(draft, time, start, end):
                    shown.append(time)
                    yield time

        found = chain(
            unseen(iter(known)),
            unseen(self._neighbours(start, end)),
            islice(unseen(self._by_words(draft.question)), 1),
            unseen(iter(self._survey.look_alikes(draft.time))),
        )
        return sorted(islice(found, _MAX_RIVALS))

    def _shows_answer(self, draft: Draft, time: float, start: float, end: float) -> bool:
        return start <= time < end or bool(lines_showing(self._survey.text, draft.answer, time))

    def _neighbours(self, start: float, end: float) -> Iterator[float]:
        """The nearest moment with text on each side of a stretch, or else the nearest sample."""
        samples = [sample.time for sample in self._survey.text.samples]
        for edge, step in ((start, -1), (end, 0)):
            for times in (self._survey.text_times, samples):
                place = bisect_left(times, edge) + step
                if 0 <= place < len(times) and abs(times[place] - edge) <= _NEAR_SECONDS:
                    yield times[place]
                    break

    def _by_words(self, question: str) -> Iterator[float]:
        """The moments that show any of the question's words, the rarest words first."""
        asked, total = _words(question), len(self._words_at)
        # A set's order differs between runs, and a plain sum would then break ties another way.
        scores = {
            time: math.fsum(math.log(1 + total / self._frequency[word]) for word in asked & words)
            for time, words in self._words_at.items()
        }
        return iter(sorted(filter(scores.get, scores), key=lambda time: -scores[time]))

    @cached_property
    def _words_at(self) -> dict[float, set[str]]:
        text = self._survey.text
        return {
            time: _words(" ".join(line.text for line in text.at(time)))
            for time in self._survey.text_times
        }

    @cached_property
    def _frequency(self) -> Counter[str]:
        return Counter(word for words in self._words_at.values() for word in words)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w{4,}|\d+", text.casefold()))
