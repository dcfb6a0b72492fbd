"""From tracks to spans: misreadings and fragments join the line that they belong to."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Literal

from Levenshtein import ratio

from reeltext.text import likeness
from reeltext.text.boxes import height, same_place, same_row, shift, width
from reeltext.text.reading.crawls import cut_crawls
from reeltext.text.reading.tracks import Spelling, Track, has_moved
from reeltext.text.span import Box, Span

_BRIEF = 2
"""The most samples for which a fragment stays. Longer, it is text of its own."""
_LONG = 20
"""The characters that two lines seldom share by chance."""
_SURE, _PLAUSIBLE = 0.95, 0.85
_LEAST_GLIMPSE = 0.75
"""The confidence needed by what only one sample shows."""
_SHORT, _REACH, _PASSING = (5, 14), 12, 0.7
"""Of a passing text: its letters, the heights that it moves a step, its readings' likeness."""

Kinship = Literal["same", "part"]


def join(
    tracks: Sequence[Track], times: Sequence[float], frame_width: int, *, follows: bool = False
) -> list[Span]:
    """Spans by start, then from the top. `times` has each sample's time, then the video's end.

    If it `follows` lines, the readings of one that passes by are joined, and vote on its spelling.
    """
    tracks = cut_crawls(tracks)
    joiner = _Joiner(tracks, frame_width, follows=follows)
    for track in sorted(tracks, key=lambda track: -track.weight):
        if track not in joiner.absorbed:
            joiner.grow(track, forward=True)
            joiner.grow(track, forward=False)
    kept = [track for track in tracks if track not in joiner.absorbed and _is_text(track)]
    _hand_over(kept)
    spans = [_span(track, track.agreed if follows else track.best, times) for track in kept]
    return with_glimpses(spans, [])


def with_glimpses(spans: Sequence[Span], glimpses: Sequence[Span]) -> list[Span]:
    return sorted([*spans, *glimpses], key=lambda span: (span.start, span.box[1], span.box[0]))


def _hand_over(tracks: Sequence[Track]) -> None:
    """Where one line takes another's place, the frames may show only one of the two edges."""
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
    """Tracks by the samples at which they start and stop, and those that have joined another."""

    def __init__(self, tracks: Sequence[Track], frame_width: int, *, follows: bool) -> None:
        self.absorbed: set[Track] = set()
        self._frame_width, self._follows = frame_width, follows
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
                self.absorbed.add(other)
                edges.append((other.stop if forward else other.start, far))
                if kinship == "same":
                    _lengthen(track, other)
        self._index(track)

    def _kinship(self, track: Track, box: Box, other: Track, other_box: Box) -> Kinship | None:
        """What `other` is to `track`, given the boxes at which the two meet."""
        text, other_text = track.best.reading.text, other.best.reading.text
        brief = other.length <= _BRIEF
        if same_row(box, other_box) and self._is_at_edge(other_box) and self._is_cut(other, track):
            return "part"
        if same_place(box, other_box):
            smudged = other.length == 1 and other.best.reading.confidence < _SURE
            if (brief and likeness.is_part(other_text, text)) or (
                smudged and likeness.is_half_drawn(other_text, text)
            ):
                return "part"
            return "same" if _is_misreading(other, track) else None
        if self._follows and _has_passed(track, box, other, other_box):
            return "same"
        # A page may scroll just as a line of it is completed.
        scrolled = abs(box[0] - other_box[0]) < height(box) and len(other_text) >= _LONG
        return "part" if brief and scrolled and text.startswith(other_text) else None

    def _is_cut(self, other: Track, track: Track) -> bool:
        """Whether `other`, at the frame's edge, is `track` on its way in or out."""
        whole, part = track.best.reading, other.best.reading
        # Still text may sit at the edge too, so the whole line must be seen clear of it.
        if all(map(self._is_at_edge, (track.first_box, whole.box, track.last_box))):
            return False
        if other.length > _BRIEF and not other.moving:
            return False
        is_sliver = width(part.box) < 2 * height(part.box)
        is_grazed = len(whole.text) >= _LONG and whole.text[1:-1] == part.text[1:-1]
        if track.moving and other.length == 1 and (is_sliver or is_grazed):
            return True
        return likeness.is_part(part.text, whole.text, cut=True)

    def _is_at_edge(self, box: Box) -> bool:
        return min(box[0], self._frame_width - box[2]) < height(box) / 2


def _is_replaced(other: Track, track: Track, *, forward: bool) -> bool:
    """Whether the frames show `other` to be a text of its own, however like `track` it reads."""
    edge = other.coming if forward else other.going
    own, whole = other.best.reading, track.best.reading
    if not (edge and edge.redrawn) or own.confidence < _PLAUSIBLE or other.moving or track.moving:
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
    doubtful = other.length == 1 or reading.confidence < _SURE
    # The last keystroke of a line makes no misreading of it.
    completes = len(text) < _LONG and likeness.is_part(text, reading.text)
    return doubtful and not completes and likeness.is_misspelling(text, reading.text)


def _has_passed(track: Track, box: Box, other: Track, other_box: Box) -> bool:
    """Whether both are one short text on the move, such as a plate, which each frame misreads."""
    ours, theirs = track.best.reading, other.best.reading
    small, large = sorted((height(box), height(other_box)))
    text = likeness.folded(theirs.text)
    return (
        all(each.moving or each.length == 1 for each in (track, other))
        and min(ours.confidence, theirs.confidence) < _SURE
        and _SHORT[0] <= len(text) <= _SHORT[1]
        and large < 2 * small
        and math.hypot(*shift(box, other_box)) < _REACH * large
        and any(ratio(likeness.folded(own), text) >= _PASSING for own in track.spellings)
    )


def _lengthen(track: Track, other: Track) -> None:
    track.moving |= other.moving or has_moved(track.first_box, other.first_box)
    if other.start < track.start:
        track.start, track.first_box, track.coming = other.start, other.first_box, other.coming
    if other.stop > track.stop:
        track.stop, track.last_box, track.going = other.stop, other.last_box, other.going
    for text, spelling in other.spellings.items():
        if text in track.spellings:
            track.spellings[text].weight += spelling.weight
        else:
            track.spellings[text] = spelling


def _is_text(track: Track) -> bool:
    """Not an icon, a pointer or a texture: those read as one character, or with doubt."""
    reading = track.best.reading
    letters = likeness.letters(reading.text)
    if len(letters) < 2:
        stays = letters.isdecimal() or (letters.isalpha() and track.length > _BRIEF)
        return stays and reading.confidence >= _SURE
    return track.length > 1 or reading.confidence >= _LEAST_GLIMPSE


def _span(track: Track, best: Spelling, times: Sequence[float]) -> Span:
    return Span(
        text=best.reading.text,
        start=track.coming.time if track.coming else times[track.start],
        end=track.going.time if track.going else times[track.stop],
        time=times[best.sample],
        box=best.reading.box,
        confidence=best.reading.confidence,
        moving=track.moving,
    )
