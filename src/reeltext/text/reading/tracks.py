"""Following each line from sample to sample, for as long as it reads the same."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from Levenshtein import ratio

from reeltext.text.boxes import height, same_place, shift
from reeltext.text.engine import Reading
from reeltext.text.likeness import identity
from reeltext.text.reading.edges import Edge
from reeltext.text.span import Box, Window

_JITTER_PIXELS = 8
"""The pixels by which a detector's boxes wander."""
_MIN_DISTINCTIVE_LETTERS = 4
"""The letters that a line needs to be known again elsewhere, with no neighbour moving along."""


@dataclass
class Spelling:
    """One way in which a track was read, with its clearest reading."""

    reading: Reading
    sample: int
    weight: float = 0.0


@dataclass(eq=False)
class Track:
    """One line through its samples, which are counted from 0. `stop` is the one after the last."""

    start: int
    stop: int
    first_box: Box
    last_box: Box
    moving: bool = False
    spellings: dict[str, Spelling] = field(default_factory=dict)
    coming: Edge | None = None
    going: Edge | None = None
    """None where the frames between two samples were not looked at, or did not tell."""
    gaps: list[Window] = field(default_factory=list)
    """When it was gone for a moment, between two samples that show it."""
    replaces: bool = False
    """Whether the frames show it taking the place of a line that reads almost the same."""

    @property
    def length(self) -> int:
        return self.stop - self.start

    @property
    def best(self) -> Spelling:
        return max(self.spellings.values(), key=lambda spelling: spelling.weight)

    @property
    def agreed(self) -> Spelling:
        """The spelling that the others bear out most. Misreadings seldom err in the same letter."""
        spellings = self.spellings.values()
        return max(
            spellings,
            key=lambda own: sum(
                each.weight * ratio(own.reading.text, each.reading.text) ** 2 for each in spellings
            ),
        )

    @property
    def weight(self) -> float:
        return sum(spelling.weight for spelling in self.spellings.values())

    def add(self, sample: int, reading: Reading) -> None:
        self.moving |= has_moved(self.first_box, reading.box)
        self.stop, self.last_box = sample + 1, reading.box
        self.vote(sample, reading)

    def vote(self, sample: int, reading: Reading) -> None:
        spelling = self.spellings.setdefault(reading.text, Spelling(reading, sample))
        spelling.weight += reading.confidence
        if reading.confidence > spelling.reading.confidence:
            spelling.reading, spelling.sample = reading, sample


def has_moved(old: Box, new: Box) -> bool:
    """Whether both edges went one way. One edge alone moves when a bullet or a stop is missed."""
    least = min(height(old), height(new)) / 2
    pairs = [(new[edge] - old[edge], new[edge + 2] - old[edge + 2]) for edge in (0, 1)]
    return any(min(pair) > least or max(pair) < -least for pair in pairs)


class Tracker:
    """Pairs each sample's readings with the tracks of the sample before."""

    def __init__(self) -> None:
        self.tracks: list[Track] = []
        self._open: list[Track] = []
        """The tracks of the last readings, in their order; then those missed once."""
        self._last: Sequence[Reading] = []
        self._sample = -1

    def add(
        self,
        readings: Sequence[Reading],
        replaces: Callable[[Reading, Track], bool] = lambda _reading, _track: False,
    ) -> list[Track]:
        """Take the next sample's readings. Returns the track of each.

        `replaces` says whether a reading is a new line, though it has a track's letters.
        """
        self._sample += 1
        # Pairing is quadratic in equal lines, such as a spreadsheet's zeros: skip it when still.
        matches = dict(enumerate(self._open)) if readings == self._last else self._match(readings)
        self._last = readings
        continued = []
        for index, reading in enumerate(readings):
            track = matches.get(index)
            if track is None or replaces(reading, track):
                box, is_replacement = reading.box, track is not None
                track = Track(self._sample, self._sample, box, box, replaces=is_replacement)
                self.tracks.append(track)
            track.add(self._sample, reading)
            continued.append(track)
        # A line may be missed once, unless other text takes its place: 17, 18, 17 is three spans.
        missed = [
            track
            for track in self._open
            if track.stop == self._sample
            and not any(same_place(track.last_box, reading.box) for reading in readings)
        ]
        self._open = continued + missed
        return continued

    def _match(self, readings: Sequence[Reading]) -> dict[int, Track]:
        """The track that each reading continues, by the reading's index."""
        by_text = defaultdict(list)
        for track in self._open:
            by_text[identity(track.best.reading.text)].append(track)
        pairs = [
            (index, track, shift(track.last_box, reading.box))
            for index, reading in enumerate(readings)
            for track in by_text[identity(reading.text)]
        ]
        # Lines that are on screen only once tell how the page moved.
        twins = Counter(side for pair in pairs for side in pair[:2])
        scrolls = {
            move
            for index, track, move in pairs
            if twins[index] == twins[track] == 1 and _is_distinctive(readings[index].text)
        }
        expected = scrolls or {(0.0, 0.0)}
        pairs.sort(
            key=lambda pair: (
                min(math.dist(pair[2], move) for move in expected) // _JITTER_PIXELS,
                math.hypot(*pair[2]),
            )
        )
        matches: dict[int, Track] = {}
        taken: set[Track] = set()
        for index, track, move in pairs:
            if index in matches or track in taken:
                continue
            if self._continues(track, readings[index], move, scrolls):
                matches[index] = track
                taken.add(track)
        return matches

    def _continues(
        self,
        track: Track,
        reading: Reading,
        move: tuple[float, float],
        scrolls: Iterable[tuple[float, float]],
    ) -> bool:
        if same_place(track.last_box, reading.box):
            return True
        size = height(reading.box)
        if not size / 2 < height(track.last_box) < size * 2:
            return False
        if track.stop < self._sample and not track.moving and track.length > 1:
            return False
        if _is_distinctive(reading.text):
            return min(map(abs, move)) < size / 2 or math.hypot(*move) < 10 * size
        # A bare 17 that turns up elsewhere is the other side's score, unless the page moved too.
        return any(math.dist(move, scroll) < size / 2 for scroll in scrolls)


def _is_distinctive(text: str) -> bool:
    return sum(map(str.isalpha, text)) >= _MIN_DISTINCTIVE_LETTERS
