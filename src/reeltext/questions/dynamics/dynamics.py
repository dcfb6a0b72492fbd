"""Dynamics questions and references, from counters."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from reeltext.files import content_key
from reeltext.questions.dynamics.counters import Counter, Shown, find_counters
from reeltext.questions.spread import spread
from reeltext.questions.video_text import VideoText
from reeltext.study.records import DynamicsReference
from reeltext.study.settings import Settings
from reeltext.text.layout import region
from reeltext.text.span import Box

_MOST_VALUES = 16
"""In one clip. More would neither be on the frames that a model gets nor fit in its reply."""
_SURE = 0.95


def dynamics_references(
    screen: VideoText, settings: Settings, look_again: Callable[[Counter], Counter]
) -> list[DynamicsReference]:
    """Up to the quota of clips, spread over time. Unsure counters go through `look_again`."""
    longest = settings.dynamics.max_seconds
    by_start: dict[float, list[Counter]] = defaultdict(list)
    for counter in _told_apart(list(find_counters(screen)), screen):
        for clip in clips_of(counter.shown, longest):
            by_start[clip[0].start].append(replace(counter, shown=clip))
    clips = (counter for start in spread(sorted(by_start)) for counter in by_start[start])
    references = []
    for counter in islice(clips, settings.questions.per_video):
        checked = look_again(counter) if counter.confidence < _SURE else counter
        shown = next(clips_of(checked.shown, longest), counter.shown)
        doubt = "OCR was unsure of a value" if checked.confidence < _SURE else None
        subject = _subject(checked, screen)
        references.append(reference_to(subject, shown, checked.box, screen, doubt))
    return sorted(references, key=lambda reference: (reference.start, reference.question))


def _told_apart(counters: Sequence[Counter], screen: VideoText) -> Iterator[Counter]:
    """Those that no other counter on screen with them shares a question with."""
    alike: dict[str, list[Counter]] = defaultdict(list)
    for counter in counters:
        alike[_subject(counter, screen)].append(counter)
    for group in alike.values():
        group.sort(key=lambda counter: counter.shown[0].start)
        busy_until = 0.0
        for counter, later in zip(group, [*group[1:], None], strict=True):
            start, end = counter.shown[0].start, counter.shown[-1].end
            if busy_until <= start and (later is None or end <= later.shown[0].start):
                yield counter
            busy_until = max(busy_until, end)


def clips_of(shown: Sequence[Shown], longest: float) -> Iterator[tuple[Shown, ...]]:
    """Runs of two values or more. A value that is held long shows only near its change."""
    first = 0
    while first < len(shown) - 1:
        start = max(shown[first].start, shown[first + 1].start - longest / 2)
        limit = start + longest
        later = (each for each in shown[first + 1 : first + _MOST_VALUES] if each.start < limit)
        clip = [replace(shown[first], start=start), *later]
        clip[-1] = replace(clip[-1], end=min(clip[-1].end, limit))
        yield tuple(clip)
        # The last value begins the next clip too, so that no change falls between two.
        first += len(clip) - 1


def _subject(counter: Counter, screen: VideoText) -> str:
    place = region(counter.box, screen.video.width, screen.video.height)
    name = f'the "{counter.label}" value' if counter.label else "the number"
    return f"{name} at the {place} of the screen"


def reference_to(
    subject: str, shown: Sequence[Shown], box: Box, screen: VideoText, doubt: str | None = None
) -> DynamicsReference:
    values = tuple(each.value for each in shown)
    return DynamicsReference(
        id="d-" + content_key(screen.video.key, subject, float(shown[0].start), values)[:16],
        video_id=screen.video.video_id,
        generator="template:counter",
        made_by=(screen.reader,) if screen.reader else (),
        doubt=doubt,
        question=f"How does {subject} change?",
        reference=f"It starts at {values[0]}, then shows {', '.join(values[1:])}.",
        values=values,
        times=tuple(each.start for each in shown),
        start=shown[0].start,
        end=shown[-1].end,
        box=box,
    )
