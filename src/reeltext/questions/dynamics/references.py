"""Writes dynamics references with no model, for labelled values that are laid over the picture."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import islice, pairwise, zip_longest

from reeltext.files import content_key
from reeltext.questions.dynamics.candidates import changing_values
from reeltext.questions.dynamics.places import Place
from reeltext.questions.dynamics.values import ShownValue, clips_of, form_of
from reeltext.questions.frame_reader import FrameReader
from reeltext.questions.quota import question_quota
from reeltext.questions.video_text import VideoText
from reeltext.study.records import DynamicsReference
from reeltext.study.settings import Settings
from reeltext.text.layout import region
from reeltext.text.span import Box, Span

_COUNT_OR_SCORE = re.compile(r"[\d,]+(?:\.\d+)?|\d{1,3} ?[-–:/] ?\d{1,3}")
_MAX_LINES_ON_A_BOARD, _MAX_LINES_ON_A_STILL = 20, 6
"""A frame with more lines than these is an interface or a slide."""


def dynamics_references(
    text: VideoText, settings: Settings, reader: FrameReader | None
) -> list[DynamicsReference]:
    """Up to the quota of clips: the fullest of each value, then a second of each, and so on."""
    by_subject = defaultdict(list)
    for value in changing_values(text, settings, reader, lambda place: _is_a_display(place, text)):
        if not _is_well_read([each.value for each in value.shown]):
            continue
        where = region(value.box, text.video.width, text.video.height)
        subject = f'the "{value.label}" value at the {where} of the screen'
        for clip in clips_of(value.shown, settings.dynamics.max_seconds):
            by_subject[subject].append(reference_to(subject, clip, value.box, text))
    fullest_first = (sorted(own, key=lambda one: -len(one.values)) for own in by_subject.values())
    in_turn = (one for turn in zip_longest(*fullest_first) for one in turn if one)
    chosen = islice(in_turn, question_quota(text.video, settings.questions))
    return sorted(chosen, key=lambda one: (one.start, one.question))


def reference_to(
    subject: str, shown: Sequence[ShownValue], box: Box, text: VideoText
) -> DynamicsReference:
    """The table's row that asks how `subject`, such as "the home side's score", changes."""
    values = tuple(each.value for each in shown)
    return DynamicsReference(
        id="d-" + content_key(text.video.key, subject, float(shown[0].start), values)[:16],
        video_id=text.video.video_id,
        generator="template:counter",
        made_by=(text.reader,) if text.reader else (),
        question=f"How does {subject} change?",
        reference=f"It starts at {values[0]}, then shows {', '.join(values[1:])}.",
        values=values,
        times=tuple(each.start for each in shown),
        start=shown[0].start,
        end=shown[-1].end,
        box=box,
    )


def _is_well_read(values: Sequence[str]) -> bool:
    """Whether all are plain counts or scores, and none is its neighbour with a digit hidden."""
    is_hidden = (one in other or other in one for one, other in pairwise(values))
    return all(map(_COUNT_OR_SCORE.fullmatch, values)) and not any(is_hidden)


def _is_a_display(place: Place, text: VideoText) -> bool:
    """Whether a place is a labelled score or counter, and no part of an interface or a slide."""
    if not place.label:
        return False
    lines_shown = max(len(text.at(line.time)) for line in place.lines)
    if all(text.block_of(line).role == "scoreboard" for line in place.lines):
        return lines_shown <= _MAX_LINES_ON_A_BOARD
    # Where the other words change with the number, a new row or page has come into its place.
    return lines_shown <= _MAX_LINES_ON_A_STILL and all(
        _words_around(one, text) == _words_around(later, text)
        for one, later in pairwise(place.lines)
    )


def _words_around(line: Span, text: VideoText) -> set[str]:
    return {words for other in text.at(line.time) for words in form_of(other.text) if words}
