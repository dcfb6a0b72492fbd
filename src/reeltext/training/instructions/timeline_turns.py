"""VideoTime from the timeline alone: many views of a video, with many true turns on each."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import islice, zip_longest
from random import Random

from reeltext.files import content_key
from reeltext.questions.video_text import VideoText
from reeltext.study.records import Item, Video
from reeltext.study.settings import Settings
from reeltext.tasks.task import fill
from reeltext.text.span import Span
from reeltext.text.timeline import refine
from reeltext.training.instructions.example import Example
from reeltext.training.instructions.grids import Grid, random_shuffle, random_stretch
from reeltext.training.instructions.sightings import Sighting, Sightings
from reeltext.training.instructions.views import Turn, packed

_WHEN = (
    'At what time does the text "{a}" first appear?',
    'At what time does "{a}" first appear?',
    'When is "{a}" first shown?',
    'When do the words "{a}" first come on screen?',
    'Find "{a}" in the video. When can it first be seen?',
    'How far into the video does "{a}" first show?',
)
_LARGEST = (
    "What does the largest text say at {time} seconds?",
    "Read the biggest line of text in the frame at {time}s.",
    "At {time}s, which line has the largest letters?",
)
_WHICH_AT = (
    'Which is on screen at {time} seconds, "{a}" or "{b}"?',
    'At {time}s, does the video show "{a}" or "{b}"?',
    'Look at the frame at {time}s. Which of "{a}" and "{b}" is in it?',
)
_WHICH_FIRST = (
    'Which appears first, "{a}" or "{b}"?',
    'Of "{a}" and "{b}", which is shown earlier?',
    'Does the video show "{a}" or "{b}" first?',
)
_IS_THERE = (
    'Does the text "{a}" appear in this video?',
    'Is "{a}" shown at any time?',
    'Can the words "{a}" be seen anywhere in the video?',
)
_YES_OR_NO = "{question}\nAnswer yes or no."
_MAX_LARGEST_TURNS = 3

Exchange = tuple[str, str, str]
"""The sort of turn, its prompt and its reply."""


def timeline_examples(text: VideoText, settings: Settings) -> Iterator[Example]:
    """One example for each of the video's random grids whose frames show clear text."""
    video, most = text.video, settings.instructions.turns
    sightings = Sightings(text, settings.frames.size)
    exact_start = cache(partial(_exact_start, text, settings))
    for grid in random_grids(video, sightings.moments(), settings):
        draw = Random(f"{settings.seed}/{video.key}/{grid}")
        writer = _TurnWriter(sightings, grid, settings, draw, exact_start)
        view = grid.view(text.file, settings)
        turns = (
            Turn(kind="grounding", view=view, prompt=prompt, reply=reply, item=item)
            for sort, prompt, reply in islice(writer.exchanges(), most)
            for name in [f"{sort}-{content_key(view.key, prompt)[:12]}"]
            for item in [Item(id=name, video_id=video.video_id, generator="template:line")]
        )
        yield from packed("video_time", [video] * len(grid.clips), turns, most)


def random_grids(video: Video, moments: Sequence[float], settings: Settings) -> list[Grid]:
    """Distinct grids: stretches by the video's length, and shuffles by its number of moments."""
    chosen, frames = settings.instructions, max(2, settings.grounding.frames)
    draw = Random(f"{settings.seed}/{video.key}/grids")
    stretches = math.ceil(chosen.views_per_minute * video.duration / 60)
    shuffles = math.ceil(chosen.views_per_moment * len(moments))
    grids = [random_stretch(video, frames, draw) for _ in range(stretches)]
    grids += [random_shuffle(video, moments, frames, draw) for _ in range(shuffles)]
    return list(dict.fromkeys(filter(None, grids)))


def _exact_start(text: VideoText, settings: Settings, line: Span) -> float:
    """The first frame of a line, which a long video's timeline has only to half a sample."""
    step = 1 / settings.timeline.fps
    return refine(line, text.file, text.video.duration, step).start if text.reader else line.start


@dataclass(frozen=True)
class _TurnWriter:
    """Writes the turns of one grid."""

    sightings: Sightings
    grid: Grid
    settings: Settings
    draw: Random
    exact_start: Callable[[Span], float]

    def exchanges(self) -> Iterator[Exchange]:
        """Three turns of the benchmark's own question to each of another sort, while they last."""
        when = self._when()
        sorts = [self._which_first(), self._which_at(), self._is_there(), self._largest()]
        return _in_turn(when, when, when, _in_turn(*self.draw.sample(sorts, len(sorts))))

    @cached_property
    def _seen(self) -> list[Sighting]:
        return self.sightings.first_on(self.grid, self.draw)

    @cached_property
    def _frames(self) -> list[tuple[float, float]]:
        """Each frame's time in the video, and on the grid's clock."""
        return list(zip(self.grid.times, self.grid.shown_times, strict=True))

    def _when(self) -> Iterator[Exchange]:
        # What the first frame shows has no moment of arrival.
        for one in (each for each in self._seen if each.frame):
            time = self.grid.shown_times[one.frame]
            if self.settings.instructions.time_answer == "true" and not self.grid.is_shuffled:
                time = self.grid.shown_time(self.exact_start(one.line), one.frame)
            prompt = self._worded(_WHEN, self.settings.grounding.prompt, a=one.words)
            yield "when", prompt, _spelled(time)

    def _which_first(self) -> Iterator[Exchange]:
        for one in self._shuffled():
            if later := [other for other in self._seen if other.frame > one.frame]:
                yield "order", self._either(_WHICH_FIRST, one, self.draw.choice(later)), one.words

    def _which_at(self) -> Iterator[Exchange]:
        for one in self._shuffled():
            frames = [f for f in self._frames if self.sightings.is_clear(one.line, f[0])]
            time, shown = self.draw.choice(frames)
            absent = (x for x in self._shuffled() if self.sightings.lacks(x.words, time))
            if other := next(absent, None):
                yield "at", self._either(_WHICH_AT, one, other, time=_spelled(shown)), one.words

    def _largest(self) -> Iterator[Exchange]:
        frames = self.draw.sample(self._frames, len(self._frames))
        found = {text: shown for time, shown in frames if (text := self.sightings.largest_at(time))}
        for words, shown in islice(found.items(), _MAX_LARGEST_TURNS):
            prompt = self._worded(_LARGEST, self.settings.needle.prompt, time=_spelled(shown))
            yield "largest", prompt, words

    def _is_there(self) -> Iterator[Exchange]:
        """Turns on whether a text appears, in yes and no pairs so that guessing fails."""
        absent = dict.fromkeys(
            islice(self.sightings.absent_from(self.grid, self.draw), len(self._seen) // 2 + 1)
        )
        for one, words in zip(self._shuffled(), absent, strict=False):
            for text, reply in self.draw.sample([(one.words, "Yes"), (words, "No")], 2):
                yield "there", self._worded(_IS_THERE, _YES_OR_NO, a=text), reply

    def _either(self, wordings: Sequence[str], *options: Sighting, **fields: str) -> str:
        a, b = self.draw.sample([option.words for option in options], 2)
        return self._worded(wordings, self.settings.needle.prompt, a=a, b=b, **fields)

    def _worded(self, wordings: Sequence[str], prompt: str, **fields: str) -> str:
        return fill(prompt, self.draw.choice(wordings).format(**fields))

    def _shuffled(self) -> list[Sighting]:
        return self.draw.sample(self._seen, len(self._seen))


def _in_turn(*sorts: Iterator[Exchange]) -> Iterator[Exchange]:
    return (one for turn in zip_longest(*sorts) for one in turn if one)


def _spelled(time: float) -> str:
    return f"{time:.1f}".removesuffix(".0")
