"""Choosing the moments that the designer is asked about: distinct, legible and spread over time."""

import math
from dataclasses import dataclass

from reeltext.questions.designer.survey import Survey

_MOMENTS_PER_QUESTION = 0.6
"""A moment gives two questions or so, and the designer declines some."""
_MAX_QUESTIONS_PER_MOMENT = 4
_DISTINCT_PICTURE = 0.06
"""The distance from which two moments count as different pictures."""
_MIN_NOVELTY = 0.35
_COMPANION_EVERY = 3
MAX_PAIR_SECONDS = 100.0
"""Both moments of a question must fit in the needle task's shortest window."""
_MIN_PAIR_SECONDS = 2.0


@dataclass(frozen=True)
class Moment:
    """A time to write questions about."""

    time: float
    most_questions: int
    companion: float | None = None
    """A related moment nearby, for a question that needs both."""


def choose_moments(survey: Survey) -> list[Moment]:
    """The moments in order of time. Fewer than the quota allows, if the rest are near-copies."""
    wanted = math.ceil(survey.quota * _MOMENTS_PER_QUESTION)
    chosen: list[float] = []
    left, spacing = list(survey.candidates), survey.text.video.duration / wanted
    while len(chosen) < wanted:
        novelty = {time: _novelty(survey, time, chosen) for time in left}
        if not (left := [time for time in left if novelty[time] >= _MIN_NOVELTY]):
            break
        worth = {t: novelty[t] * survey.clarity(t) * _apart(t, chosen, spacing) for t in left}
        chosen.append(max(left, key=worth.__getitem__))
        left.remove(chosen[-1])
    most = min(_MAX_QUESTIONS_PER_MOMENT, math.ceil(survey.quota / max(1, len(chosen))))
    return [
        Moment(time, most, None if place % _COMPANION_EVERY else _companion(survey, time))
        for place, time in enumerate(sorted(chosen))
    ]


def _novelty(survey: Survey, time: float, chosen: list[float]) -> float:
    """How new a moment is, from 0 for a near-copy to 1 for new text in a new picture."""
    nearest = min((survey.distance(time, other) for other in chosen), default=1.0)
    picture = min(1.0, nearest / _DISTINCT_PICTURE)
    # Where OCR read nothing, as in a script that it lacks, the picture alone must tell.
    text = min(1.0, survey.own_text(time, chosen)) if survey.lines(time) else 0.5 * picture
    return 1.0 if not chosen else 0.6 * text + 0.4 * picture


def _apart(time: float, chosen: list[float], spacing: float) -> float:
    nearest = min((abs(time - other) for other in chosen), default=spacing)
    return 0.2 + min(1.0, nearest / spacing)


def _companion(survey: Survey, time: float) -> float | None:
    """The most alike moment nearby at which some text has given way to other text."""
    near = {t for t in survey.candidates if _MIN_PAIR_SECONDS <= abs(t - time) <= MAX_PAIR_SECONDS}
    changed = (
        other
        for other in survey.look_alikes(time)
        if other in near
        and min(survey.own_text(time, [other]), survey.own_text(other, [time])) >= 0.3
    )
    return next(changed, None)
