"""Tickers longer than the screen, which no frame shows whole."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import pairwise

from reeltext.text.boxes import height, same_row, width
from reeltext.text.reading.tracks import Track

_IDEOGRAPHS = "\u3000-\u9fff"
_WORD = re.compile(f"[{_IDEOGRAPHS}]|[^\\s{_IDEOGRAPHS}]+")
_MIN_SHARED_WORDS = 3
"""The words in a row that two views of a crawl must have in common."""


@dataclass(frozen=True)
class _View:
    """What one sample shows of a crawl. Its first and last words may be cut."""

    track: Track
    passed: int
    """How many of the crawl's words have left the screen."""

    @property
    def words(self) -> list[re.Match[str]]:
        return list(_WORD.finditer(self.track.best.reading.text))

    @property
    def reach(self) -> tuple[int, int]:
        """How far into the crawl it shows: in words, then in characters of the last word."""
        return self.passed + len(self.words), len(self.words[-1][0])


def cut_crawls(tracks: Sequence[Track]) -> list[Track]:
    """Replace the views of each crawl by pieces that hold each word once.

    A piece is at most a screenful, so that, like any span, it is all on show at its `time`.
    """
    crawls = []
    ending: dict[int, list[list[_View]]] = defaultdict(list)
    for track in tracks:
        for crawl in ending[track.start]:
            last = crawl[-1]
            if last.track.stop == track.start and (gone := _gone(last.track, track)) is not None:
                crawl.append(_View(track, last.passed + gone))
                break
        else:
            crawls.append(crawl := [_View(track, 0)])
        ending[track.stop].append(crawl)
    return [piece for crawl in crawls for piece in _pieces(crawl)]


def _gone(old: Track, new: Track) -> int | None:
    """How many words have left, or None if `new` is not `old` slid to the left."""
    if old.length > 1 or not same_row(old.last_box, new.first_box):
        return None
    if old.going and old.going.still:
        return None
    old_text, new_text = old.best.reading.text, new.best.reading.text
    before, after = _WORD.findall(old_text), _WORD.findall(new_text)
    advances = new.first_box[0] < old.last_box[0] - height(old.last_box)
    # A crawl's very beginning and end show too few words to be matched by them.
    if advances and len(before) <= _MIN_SHARED_WORDS and new_text.startswith(old_text[:-1]):
        return 0
    if len(after) <= _MIN_SHARED_WORDS < len(new_text) and old_text.endswith(new_text[1:]):
        return len(before) - len(after)
    match = SequenceMatcher(None, before, after, autojunk=False).find_longest_match()
    gone = match.a - match.b
    if match.size < _MIN_SHARED_WORDS or gone < 0 or 2 * match.size < len(before) - gone:
        return None
    is_worn = len(after[0]) < len(before[0]) and before[0].endswith(after[0][1:])
    return gone if gone or is_worn or advances else None


def _pieces(crawl: Sequence[_View]) -> Iterator[Track]:
    furthest = max(crawl, key=lambda view: view.reach)
    # Two views may be a reworded caption, and a line that is ever whole needs no pieces.
    if len(crawl) < 3 or furthest.passed == 0 or furthest.reach[0] < crawl[0].reach[0] + 2:
        yield from (view.track for view in crawl)
        return
    given = 0
    for view, following in pairwise(crawl[: crawl.index(furthest) + 1]):
        is_entering = following.passed == 0 and following.words[0][0].startswith(view.words[0][0])
        # Otherwise the next view still shows the first word that is owed, and more besides.
        if following.passed >= given and not (given == 0 and is_entering):
            yield from _piece(view, view.words[max(given - view.passed, 0) : -1])
            given = view.reach[0] - 1
    yield from _piece(furthest, furthest.words[max(given - furthest.passed, 0) :])


def _piece(view: _View, words: Sequence[re.Match[str]]) -> Iterator[Track]:
    if words:
        reading, sample = view.track.best.reading, view.track.best.sample
        first, stop = words[0].start(), words[-1].end()
        left, top, _right, bottom = reading.box
        pitch = width(reading.box) / len(reading.text)
        box = (left + first * pitch, top, left + stop * pitch, bottom)
        piece = Track(sample, sample, box, box, moving=True)
        piece.add(sample, replace(reading, text=reading.text[first:stop], box=box))
        yield piece
