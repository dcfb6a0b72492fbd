"""From tracks to spans: misreadings and fragments join the line that they belong to."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Literal

from Levenshtein import ratio

from reeltext.text import likeness
from reeltext.text.boxes import height, rows_of, same_place, same_row, shift, width
from reeltext.text.reading.crawls import cut_crawls
from reeltext.text.reading.tracks import Track, has_moved
from reeltext.text.span import Box, Span, Window

_MAX_FRAGMENT_SAMPLES = 2
"""The most samples for which a fragment stays. Longer, it is text of its own."""
_LONG_CHARACTERS = 20
"""The characters that two lines seldom share by chance."""
_SURE_CONFIDENCE, _PLAUSIBLE_CONFIDENCE = 0.95, 0.85
_MIN_ONE_SAMPLE_CONFIDENCE = 0.75
"""The confidence needed by what only one sample shows."""
_PASSING_LETTERS = range(5, 15)
_MAX_PASSING_HEIGHTS, _MIN_PASSING_LIKENESS = 12, 0.7
"""Of a short text that passes by: how far it moves in a step, and how alike its readings are."""

_MIN_CUE_SECONDS, _MAX_CUE_SECONDS = 0.9, 15.0
_NEAR_SECONDS = 30.0
_MIN_LONE_HEIGHT_SHARE = 0.025
"""Of the frame's width: a lone character that is smaller is never taken for a subtitle."""

Kinship = Literal["same", "part"]


def join(tracks: Sequence[Track], times: Sequence[float], frame_width: int) -> list[Span]:
    """Spans by start, then in reading order. `times` has each sample's time, then the video's end.

    The readings of a line that passes by are joined, and vote on its spelling.
    """
    tracks = cut_crawls(tracks)
    joiner = _Joiner(tracks, times, frame_width)
    for track in sorted(tracks, key=lambda track: -track.weight):
        if track not in joiner.absorbed:
            joiner.grow(track, forward=True)
            joiner.grow(track, forward=False)
    lines = [track for track in tracks if track not in joiner.absorbed]
    kept = [t for t in lines if _is_text(t) or _is_lone_cue(t, lines, times, frame_width)]
    _hand_over(kept)
    return in_order(span for track in kept for span in _spans(track, times))


def in_order(spans: Iterable[Span]) -> list[Span]:
    """The spans sorted by their start, and then in reading order."""
    together = groupby(sorted(spans, key=lambda span: span.start), lambda span: span.start)
    return [span for _start, group in together for row in rows_of(group) for span in row]


def _hand_over(tracks: Sequence[Track]) -> None:
    """Give a line and the one that takes its place one edge, where the frames showed only one."""
    starting = defaultdict(list)
    for track in tracks:
        starting[track.start].append(track)
    for old in tracks:
        for new in starting[old.stop]:
            if old.moving or new.moving or not same_place(old.last_box, new.first_box):
                continue
            new.coming = new.coming or old.going
            if new.coming and not (old.going and old.going.time <= new.coming.time):
                old.going = new.coming


class _Joiner:
    """Merges each track with the fragments and misreadings of it that come just before or after."""

    def __init__(self, tracks: Sequence[Track], times: Sequence[float], frame_width: int) -> None:
        self.absorbed: set[Track] = set()
        self._times, self._frame_width = times, frame_width
        self._starting: dict[int, list[Track]] = defaultdict(list)
        self._stopping: dict[int, list[Track]] = defaultdict(list)
        for track in tracks:
            self._index(track)

    def _index(self, track: Track) -> None:
        self._starting[track.start].append(track)
        self._stopping[track.stop].append(track)

    def grow(self, track: Track, *, forward: bool) -> None:
        """Absorb what follows a track, or what leads up to it, one neighbour after another.

        A fragment does not lengthen the track, unless the whole line comes back after it.
        """
        edges = [(track.stop, track.last_box) if forward else (track.start, track.first_box)]
        while edges:
            sample, box = edges.pop()
            for other in (self._starting if forward else self._stopping)[sample]:
                if other is track or other in self.absorbed:
                    continue
                near, far = (other.first_box, other.last_box)[:: 1 if forward else -1]
                kinship = self._kinship(track, box, other, near)
                if kinship is None or _is_replaced(other, track, forward=forward):
                    continue
                if self._are_two_cues(*((track, other) if forward else (other, track))):
                    continue
                self.absorbed.add(other)
                edges.append((other.stop if forward else other.start, far))
                if kinship == "same":
                    _lengthen(track, other)
        self._index(track)

    def _kinship(self, track: Track, box: Box, other: Track, other_box: Box) -> Kinship | None:
        """What `other` is to `track`, given the boxes at which the two meet."""
        text, other_text = track.best.reading.text, other.best.reading.text
        brief = other.length <= _MAX_FRAGMENT_SAMPLES
        if same_row(box, other_box) and self._is_at_edge(other_box) and self._is_cut(other, track):
            return "part"
        if same_place(box, other_box):
            smudged = other.length == 1 and other.best.reading.confidence < _SURE_CONFIDENCE
            if (brief and likeness.is_part(other_text, text)) or (
                smudged and likeness.is_half_drawn(other_text, text)
            ):
                return "part"
            return "same" if _is_misreading(other, track) else None
        if _has_passed(track, box, other, other_box):
            return "same"
        # A page may scroll just as a line of it is completed.
        scrolled = abs(box[0] - other_box[0]) < height(box) and len(other_text) >= _LONG_CHARACTERS
        return "part" if brief and scrolled and text.startswith(other_text) else None

    def _are_two_cues(self, first: Track, second: Track) -> bool:
        """Whether the frames show one line put up whole, held, and then changed into the other.

        A misreading changes no pixel, and a line that is typed is never put up whole.
        """
        if first.stop != second.start or first.moving or second.moving:
            return False
        if second.replaces:
            return True
        old, new = first.best.reading, second.best.reading
        if min(old.confidence, new.confidence) < _SURE_CONFIDENCE:
            return False
        if likeness.folded(old.text) == likeness.folded(new.text):
            return False
        change = second.coming or first.going
        is_put_up = first.coming.whole if first.coming else first.start == 0 or first.replaces
        if not (change and change.still and is_put_up):
            return False
        start, end = _window(first, self._times)[0], _window(second, self._times)[1]
        is_taken_down = second.going is None or second.going.still
        held = min(change.time - start, end - change.time)
        return is_taken_down and held >= _MIN_CUE_SECONDS and end - start <= 2 * _MAX_CUE_SECONDS

    def _is_cut(self, other: Track, track: Track) -> bool:
        """Whether `other`, at the frame's edge, is `track` on its way in or out."""
        whole, part = track.best.reading, other.best.reading
        # Still text may sit at the edge too, so the whole line must be seen clear of it.
        if all(map(self._is_at_edge, (track.first_box, whole.box, track.last_box))):
            return False
        if other.length > _MAX_FRAGMENT_SAMPLES and not other.moving:
            return False
        is_sliver = width(part.box) < 2 * height(part.box)
        is_grazed = len(whole.text) >= _LONG_CHARACTERS and whole.text[1:-1] == part.text[1:-1]
        if track.moving and other.length == 1 and (is_sliver or is_grazed):
            return True
        return likeness.is_part(part.text, whole.text, cut=True)

    def _is_at_edge(self, box: Box) -> bool:
        return min(box[0], self._frame_width - box[2]) < height(box) / 2


def _is_replaced(other: Track, track: Track, *, forward: bool) -> bool:
    """Whether the frames show `other` to be a text of its own, however like `track` it reads."""
    edge = other.coming if forward else other.going
    own, whole = other.best.reading, track.best.reading
    if (
        not (edge and edge.redrawn)
        or own.confidence < _PLAUSIBLE_CONFIDENCE
        or other.moving
        or track.moving
    ):
        return False
    if likeness.folded(own.text) == likeness.folded(whole.text):
        return False
    # A cursor is wiped out too, and a page may scroll as it is typed on.
    is_flush = abs(own.box[0] - whole.box[0]) < height(own.box) / 2
    return not (is_flush and likeness.folded(whole.text).startswith(likeness.folded(own.text)[:-1]))


def _is_misreading(other: Track, track: Track) -> bool:
    text, reading = track.best.reading.text, other.best.reading
    if likeness.identity(text) == likeness.identity(reading.text):
        return True
    if other.weight > track.weight:
        return False
    if likeness.looks_the_same(text, reading.text):
        return True
    doubtful = other.length == 1 or reading.confidence < _SURE_CONFIDENCE
    # The last keystroke of a line makes no misreading of it.
    completes = len(text) < _LONG_CHARACTERS and likeness.is_part(text, reading.text)
    return doubtful and not completes and likeness.is_misspelling(text, reading.text)


def _has_passed(track: Track, box: Box, other: Track, other_box: Box) -> bool:
    """Whether both are one short text on the move, such as a plate, which each frame misreads."""
    ours, theirs = track.best.reading, other.best.reading
    small, large = sorted((height(box), height(other_box)))
    text = likeness.folded(theirs.text)
    return (
        all(each.moving or each.length == 1 for each in (track, other))
        and min(ours.confidence, theirs.confidence) < _SURE_CONFIDENCE
        and len(text) in _PASSING_LETTERS
        and large < 2 * small
        and math.hypot(*shift(box, other_box)) < _MAX_PASSING_HEIGHTS * large
        and any(
            ratio(likeness.folded(own), text) >= _MIN_PASSING_LIKENESS for own in track.spellings
        )
    )


def _lengthen(track: Track, other: Track) -> None:
    track.moving |= other.moving or has_moved(track.first_box, other.first_box)
    if other.start < track.start:
        track.start, track.first_box, track.coming = other.start, other.first_box, other.coming
        track.replaces = other.replaces
    if other.stop > track.stop:
        track.stop, track.last_box, track.going = other.stop, other.last_box, other.going
    track.gaps += other.gaps
    for text, spelling in other.spellings.items():
        if text in track.spellings:
            track.spellings[text].weight += spelling.weight
        else:
            track.spellings[text] = spelling


def _is_text(track: Track) -> bool:
    """Whether it is no icon, pointer or texture: those read as one character, or with doubt."""
    reading = track.best.reading
    letters = likeness.letters(reading.text)
    if len(letters) < 2:
        stays = letters.isdecimal() or (letters.isalpha() and track.length > _MAX_FRAGMENT_SAMPLES)
        return stays and reading.confidence >= _SURE_CONFIDENCE
    return track.length > 1 or reading.confidence >= _MIN_ONE_SAMPLE_CONFIDENCE


def _is_lone_cue(
    track: Track, tracks: Sequence[Track], times: Sequence[float], frame_width: int
) -> bool:
    """Whether one character is a line of its own: it stands where other lines take turns."""
    own = track.best.reading
    is_clear = own.confidence >= _SURE_CONFIDENCE and likeness.letters(own.text).isalpha()
    if track.moving or not is_clear or height(own.box) < _MIN_LONE_HEIGHT_SHARE * frame_width:
        return False

    def takes_its_place(other: Track) -> bool:
        box, size = other.first_box, height(own.box)
        return (
            (other.stop <= track.start or track.stop <= other.start)
            and abs(times[other.start] - times[track.start]) < _NEAR_SECONDS
            and same_row(box, own.box)
            and size / 1.5 < height(box) < size * 1.5
            and min(abs(shift(box, own.box)[0]), abs(box[0] - own.box[0])) < size / 2
            and not other.moving
            and other.best.reading.confidence >= _SURE_CONFIDENCE
            and other.best.reading.text != own.text
        )

    return any(map(takes_its_place, tracks))


def _window(track: Track, times: Sequence[float]) -> Window:
    start = track.coming.time if track.coming else times[track.start]
    return start, track.going.time if track.going else times[track.stop]


def _spans(track: Track, times: Sequence[float]) -> list[Span]:
    """One span, or one for each showing of a cue that is put up several times running."""
    best, (start, end) = track.agreed, _window(track, times)
    whole = Span(
        **vars(best.reading), start=start, end=end, time=times[best.sample], moving=track.moving
    )
    edges = [start, *(time for gap in sorted(track.gaps) for time in gap), end]
    showings = list(zip(edges[::2], edges[1::2], strict=True))
    # A watermark is lost against a flash, and a sign behind a passer-by.
    if (
        track.moving
        or not track.gaps
        or not all(0 < b - a <= _MAX_CUE_SECONDS for a, b in showings)
    ):
        return [whole]
    samples = [whole.time, *times[track.start : track.stop]]
    return [
        replace(whole, start=a, end=b, time=next((t for t in samples if a <= t < b), a))
        for a, b in showings
    ]
