"""Checks a benchmark's items against a video whose bytes are not the author's.

A site may encode a video anew, or put another in its place. So each item's text is read again.
"""

import re
from collections.abc import Sequence

from reeltext.ingest.timeline import engine_of
from reeltext.progress import progress
from reeltext.questions.frame_reader import FrameReader
from reeltext.study.folder import StudyFolder
from reeltext.study.records import DynamicsReference, FrameReference, Item, Question, Video
from reeltext.text.boxes import text_of
from reeltext.text.likeness import letters

_SLACK_SECONDS = 1.0
"""How far a text's first appearance may have moved."""
_MIN_CONFIRMED_SHARE = 0.5
"""With fewer of its items confirmed, it is another video, where a short answer shows by chance."""


def confirmed_items(study: StudyFolder, video: Video, items: Sequence[Item]) -> set[Item]:
    """The items whose evidence OCR reads at its time. One with no time or no text is left out."""
    frames, verdicts = _Frames(study, video), {}
    with progress(f"Checking the evidence in {video.video_id}", len(items)) as advance:
        for item in items:
            verdicts[item] = _is_confirmed(item, frames)
            advance(1)
    confirmed = {item for item, verdict in verdicts.items() if verdict}
    checked = sum(verdict is not None for verdict in verdicts.values())
    return confirmed if len(confirmed) >= _MIN_CONFIRMED_SHARE * checked else set()


class _Frames:
    """The text of a video's frames."""

    def __init__(self, study: StudyFolder, video: Video) -> None:
        self._reader = FrameReader(study.file_of(video), engine_of(study), study.cache)
        self._duration = video.duration

    def text(self, time: float) -> str:
        lines = self._reader.whole(min(time, self._duration))
        return text_of(line for line in lines if line.text)

    def shows(self, words: str, time: float) -> bool:
        """Whatever their case, spaces and punctuation, but not as part of a longer number."""
        sought = r"\W*".join(map(re.escape, letters(words)))
        shown = "".join(letters(character) or " " for character in self.text(time))
        return bool(sought and re.search(rf"(?<!\d){sought}(?!\d)", shown))


def _is_confirmed(item: Item, frames: _Frames) -> bool | None:
    """Whether OCR finds an item's evidence; None if the item has nothing to check it by."""
    match item:
        case Question(time=float(time)):
            return any(_answer_shows(item, answer, time, frames) for answer in item.answers)
        case DynamicsReference() if item.values:
            ends = (*item.times[1:], item.end)
            stretches = zip(item.values, item.times, ends, strict=False)
            return all(frames.shows(value, (start + end) / 2) for value, start, end in stretches)
        case FrameReference():
            # Lines may be read in another order.
            return sorted(letters(frames.text(item.time))) == sorted(letters(item.reference))
    return None


def _answer_shows(question: Question, answer: str, time: float, frames: _Frames) -> bool:
    if not frames.shows(answer, time):
        return False
    if not question.grounding_question or (start := question.start) is None:
        return True
    is_early = start >= _SLACK_SECONDS and frames.shows(answer, start - _SLACK_SECONDS)
    return not is_early and frames.shows(answer, min(start + _SLACK_SECONDS, time))
