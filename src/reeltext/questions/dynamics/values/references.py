"""The second builder's dynamics references: each is one value, followed in its place."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise, zip_longest

from reeltext.questions.dynamics.counters import Shown, is_typed
from reeltext.questions.dynamics.dynamics import clips_of, reference_to
from reeltext.questions.dynamics.values.following import follow
from reeltext.questions.dynamics.values.naming import name_of
from reeltext.questions.dynamics.values.places import Place, find_places, is_clock
from reeltext.questions.frame_reader import FrameReader
from reeltext.questions.spread import spread
from reeltext.questions.video_text import LEAST_SECONDS, VideoText
from reeltext.study.records import DynamicsReference
from reeltext.study.settings import Settings
from reeltext.text.boxes import same_place
from reeltext.text.span import Box, Window

_TRIES = 3
"""Stretches followed for each reference wanted, so that the cost follows the quota."""
_LONGEST_UNSEEN = 4.0
"""Seconds with no agreed reading. A value may have come and gone in more, so a clip ends there."""


@dataclass(frozen=True)
class Followed:
    """One value, over a stretch in which it was never out of sight for long."""

    name: str
    box: Box
    shown: Sequence[Shown]

    @property
    def window(self) -> Window:
        return self.shown[0].start, self.shown[-1].end


def followed_references(
    screen: VideoText, settings: Settings, reader: FrameReader | None
) -> list[DynamicsReference]:
    """Up to the quota of clips: the fullest of each value, then a second of each, and so on."""
    by_name = defaultdict(list)
    for value in followed_values(screen, settings, reader):
        for clip in clips_of(value.shown, settings.dynamics.max_seconds):
            by_name[value.name].append(reference_to(value.name, clip, value.box, screen))
    fullest_first = (sorted(own, key=lambda one: -len(one.values)) for own in by_name.values())
    in_turn = (one for turn in zip_longest(*fullest_first) for one in turn if one)
    chosen = islice(in_turn, settings.questions.per_video)
    return sorted(chosen, key=lambda one: (one.start, one.question))


def followed_values(
    screen: VideoText, settings: Settings, reader: FrameReader | None
) -> list[Followed]:
    """With no reader, the timeline's values are taken as they are."""
    quota, found = settings.questions.per_video, list[Followed]()
    for place, window in islice(_stretches(screen, settings.dynamics.max_seconds), _TRIES * quota):
        if len(found) < quota and (name := name_of(place, screen, reader)):
            known = [each for each in place.shown if _overlap((each.start, each.end), window)]
            runs = _unbroken(follow(place, window, reader) if reader else known)
            values = [Followed(name, place.box, run) for run in runs if _is_a_change(run)]
            found += [one for one in values if not any(_repeats(one, other) for other in found)]
    return found


def _stretches(screen: VideoText, longest: float) -> Iterator[tuple[Place, Window]]:
    """First those in which the timeline saw a change; a number that held may change as it goes."""
    changing, held = defaultdict(list), defaultdict(list)
    for place in sorted(find_places(screen), key=lambda place: -len(place.lines)):
        shown = place.shown
        # At one sample a second, a quick count up cannot be told from a clock.
        counts_up = all(
            a.value.isdecimal() and b.value.isdecimal() and int(a.value) < int(b.value)
            for a, b in pairwise(shown)
        )
        if is_clock(shown) and not counts_up:
            continue
        end = min(shown[-1].end + 1, screen.video.duration)
        if len(shown) == 1:
            if shown[0].end - shown[0].start >= LEAST_SECONDS:
                held[shown[0].end].append((place, (max(shown[0].start, end - longest / 2), end)))
        elif end - shown[0].start <= longest:
            changing[shown[0].start].append((place, (max(0.0, shown[0].start - 1), end)))
        else:
            for clip in clips_of(shown, longest):
                changing[clip[0].start].append((place, (clip[0].start, clip[-1].end)))
    for by_time in (changing, held):
        for time in spread(sorted(by_time)):
            yield from by_time[time]


def _unbroken(shown: Sequence[Shown]) -> list[list[Shown]]:
    runs: list[list[Shown]] = []
    for each in shown:
        if runs and each.start - runs[-1][-1].end <= _LONGEST_UNSEEN:
            runs[-1].append(each)
        else:
            runs.append([each])
    return runs


def _is_a_change(shown: Sequence[Shown]) -> bool:
    """Two values alone must begin with one that holds, or they may be a clock's last tick."""
    if len(shown) < 2 or is_clock(shown) or is_typed(shown):
        return False
    return len(shown) > 2 or shown[0].end - shown[0].start >= LEAST_SECONDS


def _repeats(one: Followed, other: Followed) -> bool:
    """Whether two tell of one value, or by one name, at the same time. They may share an end."""
    same_value = same_place(one.box, other.box) and one.shown[-1].value == other.shown[-1].value
    follows = (
        one.shown[0].value == other.shown[-1].value or one.shown[-1].value == other.shown[0].value
    )
    return (
        _overlap(one.window, other.window)
        and (same_value or one.name == other.name)
        and not follows
    )


def _overlap(one: Window, other: Window) -> bool:
    return one[0] < other[1] and other[0] < one[1]
