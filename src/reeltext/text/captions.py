"""Which blocks of text are subtitles.

Subtitles are short-lived texts of one style that take turns. The plain cases are found first, and
show the video's style. Any other text in that style is then a subtitle too, wherever it stands.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence

from reeltext.text import forms
from reeltext.text.blocks import Block, word_count
from reeltext.text.boxes import same_place, width
from reeltext.text.likeness import letters
from reeltext.text.surroundings import NEAR_SECONDS, Surroundings

_MIN_CUE_SECONDS, _USUAL_CUE_SECONDS, _MAX_CUE_SECONDS = 0.2, 7.0, 15.0
_MIN_SCREEN_SECONDS = 1.0
"""On a screen, briefer texts take turns as someone types. They need the style of a longer cue."""
_MAX_ANIMATION_SECONDS = 1.0
"""A caption that pops in moves for no longer than this."""
_MAX_LINES = 4
_MAX_COUNTER_WORDS = 3
_MIN_SIZE, _MIN_ROAMING_SIZE, _DISPLAY_SIZE = 0.03, 0.045, 0.15
"""Line heights, as shares of the frame's short side. Lyrics of display size vary in size."""
_MAX_STYLE_RATIO, _MAX_ROW_RATIO = 1.3, 1.7
"""Between the line heights of two cues: anywhere in the picture, and in the same place."""
_MIN_ROAMING_CONFIDENCE = 0.8


def find_subtitles(blocks: Sequence[Block], around: Surroundings) -> list[Block]:
    """Those of a video's blocks that are subtitles."""
    rules = _Rules(around)
    possible = [block for block in blocks if rules.has_the_form(block)]
    steady = [block for block in possible if rules.is_steady(block)]
    placed = _ByTime(block for block in steady if rules.is_in_a_usual_place(block))
    roaming = _ByTime(block for block in steady if rules.stands_out(block))
    plain = _ByTime(
        [
            *(b for b in placed.blocks if rules.is_alone_below(b) or rules.takes_turns(b, placed)),
            *(block for block in roaming.blocks if rules.roams(block, roaming)),
        ]
    )
    known = set(map(id, plain.blocks))
    return [b for b in possible if id(b) in known or rules.has_the_style(b, plain.near(b))]


class _ByTime:
    """Blocks in order of time."""

    def __init__(self, blocks: Iterable[Block]) -> None:
        self.blocks = sorted(blocks, key=lambda block: block.time)
        self._times = [block.time for block in self.blocks]

    def near(self, block: Block) -> list[Block]:
        first = bisect_left(self._times, block.time - 2 * NEAR_SECONDS)
        return self.blocks[first : bisect_right(self._times, block.time + 2 * NEAR_SECONDS)]

    def before_and_after(self, block: Block) -> list[Block]:
        """The blocks that are near this one in time, but never show with it."""
        return [o for o in self.near(block) if o.end <= block.start or block.end <= o.start]


class _Rules:
    """The tests that make a block a subtitle, in one video."""

    def __init__(self, around: Surroundings) -> None:
        self._around = around

    def has_the_form(self, block: Block) -> bool:
        """Whether it is short-lived, large enough, and no clock, counter, address or page."""
        has_words = sum(map(str.isalpha, block.text)) > len(block.text) / 3
        return (
            block.end - block.start <= _MAX_CUE_SECONDS
            and len(block.lines) <= _MAX_LINES
            and self._around.size(block) >= _MIN_SIZE
            and (has_words or (self._is_centred(block) and _is_brief(block)))
            and not forms.WEB_ADDRESS.fullmatch(block.text)
            and not forms.CLOCK.fullmatch(block.text)
            and not self._is_on_a_page(block)
            and not self._is_counter(block)
        )

    def is_steady(self, block: Block) -> bool:
        least = _MIN_SCREEN_SECONDS if self._around.is_on_a_screen(block) else _MIN_CUE_SECONDS
        return block.end - block.start >= least and not block.moving and not self._is_filmed(block)

    def is_in_a_usual_place(self, block: Block) -> bool:
        """Whether it is low in the picture, or centred over footage with little other text."""
        if self._around.place(block)[1] > 0.55:
            return True
        return self._is_centred(block) and _is_brief(block) and self._is_over_footage(block)

    def stands_out(self, block: Block) -> bool:
        """Whether it is a phrase over footage, large and clear, that could stand anywhere."""
        size = self._around.size(block)
        return (
            _is_brief(block)
            and block.confidence >= _MIN_ROAMING_CONFIDENCE
            and size >= (_MIN_ROAMING_SIZE if word_count(block.text) > 1 else _DISPLAY_SIZE)
            and self._is_over_footage(block)
        )

    def is_alone_below(self, block: Block) -> bool:
        return (
            self._is_centred(block)
            and self._around.place(block)[1] > 0.75
            and block.end - block.start < min(_USUAL_CUE_SECONDS, self._around.long_life)
            and len(self._around.shown_with(block)) <= 2
        )

    def takes_turns(self, block: Block, placed: _ByTime) -> bool:
        """Whether two other texts come before or after it in the same place."""
        others = (o for o in placed.before_and_after(block) if self._share_a_place(block, o))
        return _other_texts(block, others) >= 2

    def roams(self, block: Block, roaming: _ByTime) -> bool:
        """Whether three other texts of its size come soon before or after it, in any place."""
        others = (
            other
            for other in roaming.before_and_after(block)
            if abs(other.time - block.time) < NEAR_SECONDS / 2
            and (_height_ratio(block, other) < _MAX_STYLE_RATIO or self._are_display(block, other))
        )
        return _other_texts(block, others) >= 3

    def has_the_style(self, block: Block, cues: Sequence[Block]) -> bool:
        """Whether it looks like one of the known cues, and is no watermark that flickers."""
        if not cues or self._around.life(block) > 2 * _MAX_CUE_SECONDS:
            return False
        if any(self._are_display(block, cue) for cue in cues):
            return _is_brief(block)
        if block.moving or block.end - block.start < _MIN_CUE_SECONDS:
            is_animated = block.end - block.start <= _MAX_ANIMATION_SECONDS
            alike = (cue for cue in cues if _height_ratio(block, cue) < _MAX_STYLE_RATIO)
            return is_animated and any(self._share_a_place(block, cue) for cue in alike)
        if not _is_brief(block) or self._is_filmed(block):
            return False
        roams = self.stands_out(block)
        is_centred = self._is_centred(block)
        return any(
            roams or (is_centred and self._is_centred(cue)) or self._share_a_place(block, cue)
            for cue in cues
            if _height_ratio(block, cue) < _MAX_STYLE_RATIO
        )

    def _share_a_place(self, one: Block, other: Block) -> bool:
        centred = all(abs(self._around.place(block)[0] - 0.5) < 0.03 for block in (one, other))
        level = min(one.box[3], other.box[3]) > max(one.box[1], other.box[1])
        if not (level and _height_ratio(one, other) < _MAX_ROW_RATIO):
            return False
        return centred or self._are_flush(one, other)

    def _are_flush(self, *blocks: Block) -> bool:
        """Whether two cues share their left or right edge.

        So do name captions and a slide's labels, but those are narrow and come far apart.
        """
        (one, other), across = blocks, self._around.width
        if min(abs(one.box[side] - other.box[side]) for side in (0, 2)) >= 0.01 * across:
            return False
        pause = max(one.start, other.start) - min(one.end, other.end)
        return all(width(block.box) > across / 2 for block in blocks) or (
            pause < _USUAL_CUE_SECONDS
            and all(_is_brief(block) and self._is_over_footage(block) for block in blocks)
        )

    def _are_display(self, *blocks: Block) -> bool:
        return all(self._around.size(block) >= _DISPLAY_SIZE for block in blocks)

    def _is_centred(self, block: Block) -> bool:
        return abs(self._around.place(block)[0] - 0.5) < 0.02

    def _is_over_footage(self, block: Block) -> bool:
        return len(self._around.shown_with(block)) <= 2 and not self._around.is_on_a_screen(block)

    def _is_counter(self, block: Block) -> bool:
        """Whether it is a label and a number, in a place that also shows it with another number."""
        label = _without_digits(block.text)
        if word_count(block.text) > _MAX_COUNTER_WORDS or label in {"", letters(block.text)}:
            return False
        return any(
            _without_digits(other.text) == label
            and letters(other.text) not in {label, letters(block.text)}
            and same_place(other.box, block.box)
            for other in self._around.neighbours(block)
        )

    def _is_on_a_page(self, block: Block) -> bool:
        """Whether it is one of a slide's many texts. A cue over a slide comes and goes alone."""
        others = self._around.shown_with(block)
        if len(others) <= 4 or not self._around.is_on_a_screen(block):
            return False
        along = sum(min(abs(o.start - block.start), abs(o.end - block.end)) < 0.2 for o in others)
        return along >= 2 or not self._is_centred(block)

    def _is_filmed(self, block: Block) -> bool:
        """Whether it is filmed text that pauses: it soon moves, or passes within a larger cue."""
        seconds = range(int(block.start) - 1, int(block.end) + 2)
        near = (other for second in seconds for other in self._around.during(second))
        return any(o.moving and letters(o.text) == letters(block.text) for o in near) or any(
            other.start + _MIN_CUE_SECONDS < block.start
            and block.end + _MIN_CUE_SECONDS < other.end
            and other.line_height > 1.2 * block.line_height
            and not other.moving
            and self._is_centred(other)
            and self.has_the_form(other)
            and self.is_in_a_usual_place(other)
            for other in self._around.shown_with(block)
        )


def _is_brief(block: Block) -> bool:
    return block.end - block.start <= _USUAL_CUE_SECONDS


def _without_digits(text: str) -> str:
    return "".join(character for character in letters(text) if not character.isdigit())


def _height_ratio(one: Block, other: Block) -> float:
    small, large = sorted((one.line_height, other.line_height))
    return large / max(small, 1.0)


def _other_texts(block: Block, others: Iterable[Block]) -> int:
    return len({letters(other.text) for other in others} - {letters(block.text)})
