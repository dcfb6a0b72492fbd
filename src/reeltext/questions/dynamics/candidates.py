"""Finds the values that change in place in a video: the candidates for dynamics references."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

from reeltext.questions.dynamics.following import follow
from reeltext.questions.dynamics.places import Place, find_places
from reeltext.questions.dynamics.values import ShownValue, clips_of, is_clock, is_typed
from reeltext.questions.frame_reader import FrameReader
from reeltext.questions.quota import question_quota
from reeltext.questions.spread import spread
from reeltext.questions.video_text import MIN_LEGIBLE_SECONDS, VideoText
from reeltext.study.settings import Settings
from reeltext.text.boxes import same_place
from reeltext.text.span import Box, Window

_TRIES_PER_REFERENCE = 3
"""Stretches followed for each reference wanted, so that the cost follows the quota."""
_MAX_UNSEEN_SECONDS = 4.0
"""Seconds with no agreed reading. A value may have come and gone in more, so a clip ends there."""


@dataclass(frozen=True)
class ChangingValue:
    """One value, over a stretch in which it was never out of sight for long."""

    label: str
    """The words in or beside the value's line, such as "Gold"; empty for a bare number."""
    box: Box
    shown: Sequence[ShownValue]

    @property
    def window(self) -> Window:
        return self.shown[0].start, self.shown[-1].end


def changing_values(
    text: VideoText,
    settings: Settings,
    reader: FrameReader | None,
    is_wanted: Callable[[Place], bool] = lambda _place: True,
    quota: int | None = None,
) -> list[ChangingValue]:
    """About `quota` changing values, spread over time, with clocks and typing left out.

    Nothing here judges whether a viewer would care about one. With no reader, the timeline's
    values are taken as they are.
    """
    quota, found = quota or question_quota(text.video, settings.questions), list[ChangingValue]()
    places = filter(is_wanted, find_places(text))
    stretches = _stretches(places, text.video.duration, settings.dynamics.max_seconds)
    for place, window in islice(stretches, _TRIES_PER_REFERENCE * quota):
        known = [each for each in place.shown if _overlap((each.start, each.end), window)]
        runs = _unbroken(follow(place, window, reader) if reader else known)
        values = [ChangingValue(place.label, place.box, run) for run in runs if _is_a_change(run)]
        found += [one for one in values if not any(_repeats(one, other) for other in found)]
        if len(found) >= quota:
            break
    return found


def _stretches(
    places: Iterable[Place], duration: float, max_seconds: float
) -> Iterator[tuple[Place, Window]]:
    """The stretches to follow: those with a known change, then the ends of steady ones."""
    changing, held = defaultdict(list), defaultdict(list)
    for place in sorted(places, key=lambda place: -len(place.lines)):
        shown = place.shown
        # At one sample a second, a quick count up cannot be told from a clock.
        counts_up = all(
            a.value.isdecimal() and b.value.isdecimal() and int(a.value) < int(b.value)
            for a, b in pairwise(shown)
        )
        if is_clock(shown) and not counts_up:
            continue
        end = min(shown[-1].end + 1, duration)
        if len(shown) == 1:
            if shown[0].end - shown[0].start >= MIN_LEGIBLE_SECONDS:
                held[shown[0].end].append(
                    (place, (max(shown[0].start, end - max_seconds / 2), end))
                )
        elif end - shown[0].start <= max_seconds:
            changing[shown[0].start].append((place, (max(0.0, shown[0].start - 1), end)))
        else:
            for clip in clips_of(shown, max_seconds):
                changing[clip[0].start].append((place, (clip[0].start, clip[-1].end)))
    for by_time in (changing, held):
        for time in spread(sorted(by_time)):
            yield from by_time[time]


def _unbroken(shown: Sequence[ShownValue]) -> list[list[ShownValue]]:
    runs: list[list[ShownValue]] = []
    for each in shown:
        if runs and each.start - runs[-1][-1].end <= _MAX_UNSEEN_SECONDS:
            runs[-1].append(each)
        else:
            runs.append([each])
    return runs


def _is_a_change(shown: Sequence[ShownValue]) -> bool:
    """Whether a series is a real change, and no clock or number being typed."""
    if len(shown) < 2 or is_clock(shown) or is_typed(shown):
        return False
    # Two values alone must begin with one that holds, or they may be a clock's last tick.
    return len(shown) > 2 or shown[0].end - shown[0].start >= MIN_LEGIBLE_SECONDS


def _repeats(one: ChangingValue, other: ChangingValue) -> bool:
    """Whether two tell of one value, or by one label, at the same time. They may share an end."""
    same_value = same_place(one.box, other.box) and one.shown[-1].value == other.shown[-1].value
    follows = (
        one.shown[0].value == other.shown[-1].value or one.shown[-1].value == other.shown[0].value
    )
    return (
        _overlap(one.window, other.window)
        and (same_value or (bool(one.label) and one.label == other.label))
        and not follows
    )


def _overlap(one: Window, other: Window) -> bool:
    return one[0] < other[1] and other[0] < one[1]
