"""Turn a group into tokens: one shared prefix, and an ending for each prompt."""

import re
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property

from PIL import Image

from reeltext.errors import ReeltextError
from reeltext.models.local.families.base import Adapter, Turn, View
from reeltext.models.local.frames import shots_of, turn_of, view_of
from reeltext.models.local.tokens import GuardedTokenizer
from reeltext.models.protocol import Group

TEXT = -1
"""The frame number of a token that belongs to no frame."""
_BEFORE, _AFTER = "\N{EN SPACE}", "\N{EM SPACE}"
"""White space that no template writes itself, and so shows where one trims."""

_Expansion = tuple[list[int], list[int]]
"""The ids that take a placeholder's place, and the frame number of each."""


@dataclass(frozen=True)
class Layout:
    """A group as tokens: the shared prefix, and each prompt's ending."""

    view: View
    ids: list[int]
    """The shared prefix, the same whichever prompts the group has."""
    frames: list[int]
    """For each of `ids`, the number of its frame (markers between tiles included), or `TEXT`.

    Frames of a video that are encoded as one have one number.
    """
    placeholder: int
    """The id that features take the place of."""
    endings: list[list[int]]
    """For each prompt, the rest of the chat up to the start of the reply."""


class ChatTokenizer:
    """Gives the very tokens that the model's processor would, without needing any pixels."""

    def __init__(self, family: Adapter) -> None:
        self.family = family
        self._tokenizer = GuardedTokenizer(family.tokenizer)
        self._start: list[int] = family.tokenizer("").input_ids
        self._shot_ids = cache(self._measure_shot)

    def lay_out(self, group: Group) -> Layout:
        view = view_of(self.family, group.prefix)
        stand_in = uuid.uuid4().hex
        turn = turn_of([*group.prefix.parts, stand_in], view)
        texts = [prompt.text for prompt in group.prompts]

        def fill(blank: re.Match[str]) -> str:
            """A stand-in's text, trimmed on each side where the template trimmed the stand-in."""
            text = str(turn[int(blank[2])])
            if not blank[1] and text == stand_in:
                texts[:] = map(str.lstrip, texts)
            if not blank[3] and text.endswith(stand_in):
                texts[:] = map(str.rstrip, texts)
            text = text if blank[1] else text.lstrip()
            return text if blank[3] else text.rstrip()

        # The template sees only stand-ins, so whatever is special in its output is its own.
        blanks = [
            f"{_BEFORE}{stand_in}{i}:{_AFTER}" if isinstance(part, str) else part
            for i, part in enumerate(turn)
        ]
        shot, runs = self._shot_markup(len(group.prefix.times), view)
        markup = self.family.render(blanks, view).replace(self.family.marker(view), shot)
        chat = re.sub(
            rf"({_BEFORE}?){stand_in}(\d+):({_AFTER}?)", fill, self._tokenizer.mark(markup)
        )
        head, tail = chat.split(stand_in)
        placeholder = self.family.tokenizer.convert_tokens_to_ids(self.family.placeholder(view))
        shared, endings = self._split(head, [text + tail for text in texts], placeholder)

        ids = [] if self.family.starts_itself(markup) else list(self._start)
        frames = [TEXT] * len(ids)
        expansions = (
            _timed_video(placeholder, runs, -(-len(group.prefix.times) // view.frames_a_step))
            if runs
            else self._shots(turn, view)
        )
        for token in shared:
            more_ids, numbers = next(expansions) if token == placeholder else ([token], [TEXT])
            ids += more_ids
            frames += numbers
        return Layout(view, ids, frames, placeholder, endings)

    def _shot_markup(self, frames: int, view: View) -> tuple[str, list[int]]:
        """The text for a shot, with one placeholder for each run of them.

        For a video that is told its times, also the lengths of those runs.
        """
        placeholder = self.family.placeholder(view)
        if not view.frame_seconds:
            return placeholder.join([self.family.shot_padding] * 2), []
        text, run = (
            self.family.video_text(frames, view),
            re.compile(f"(?:{re.escape(placeholder)})+"),
        )
        lengths = [len(found) // len(placeholder) for found in run.findall(text)]
        return run.sub(lambda _: placeholder, text), lengths

    def _shots(self, turn: Turn, view: View) -> Iterator[_Expansion]:
        first = 0
        for shot in shots_of(turn):
            each, closing = self._shot_ids(view)
            numbers = [first + number for number in range(len(shot)) for _ in each]
            yield each * len(shot) + closing, numbers + numbers[-1:] * len(closing)
            first += len(shot)

    def reply(self, text: str) -> list[int]:
        """What the assistant writes after an ending, with the token that stops it."""
        lead, _, _ = self._joints
        return [
            *self._tokenizer.encode(lead + text),
            self.family.tokenizer.convert_tokens_to_ids(self._end),
        ]

    def later_prompt(self, text: str) -> list[int]:
        """The user's turn that follows a reply, up to the start of the next reply."""
        _, opening, closing = self._joints
        return self._tokenizer.encode(opening + text + closing)

    @property
    def _end(self) -> str:
        return str(self.family.end_of_turn or self.family.tokenizer.eos_token)

    @cached_property
    def _joints(self) -> tuple[str, str, str]:
        """What the template writes before a reply, and before and after a later prompt."""
        first, reply, second = (uuid.uuid4().hex for _ in range(3))
        asking = self.family.render_texts(first).partition(first)[2]
        chat = self.family.render_texts(first, reply, second)
        if not (parts := re.search(f"{first}(.*){reply}(.*){second}(.*)", chat, re.DOTALL)):
            raise ReeltextError(
                f"The chat template in {self.family.folder} leaves out the assistant's turns, so "
                "the model cannot be tuned. Fetch the model again."
            )
        lead = parts[1].removeprefix(asking) if parts[1].startswith(asking) else ""
        opening = parts[2].split(self._end, 1)[-1]
        mark = self._tokenizer.mark
        return mark(lead), mark(opening), mark(parts[3])

    def _split(
        self, head: str, rests: list[str], placeholder: int
    ) -> tuple[list[int], list[list[int]]]:
        """Tokenize a shared head and each prompt's rest, and return the prefix and the endings.

        The head's last token may merge with a prompt's first, so it goes with the endings.
        """
        alone = self._tokenizer.encode(head)
        cut = len(alone) if alone[-1:] == [placeholder] else max(0, len(alone) - 1)
        endings = []
        for rest in rests:
            whole = self._tokenizer.encode(head + rest)
            if whole[:cut] != alone[:cut]:  # It merged further back still; keep the two apart.
                whole = alone + self._tokenizer.encode(rest)
            endings.append(whole[cut:])
        return alone[:cut], endings

    def _measure_shot(self, view: View) -> tuple[list[int], list[int]]:
        """The ids that the processor writes for each frame, and once at the end of a shot."""

        def written(frames: int) -> list[int]:
            shot = [Image.new("RGB", view.given)] * frames
            inputs = self.family.process(self.family.marker(view), [shot], view)
            ids: list[int] = inputs["input_ids"][0, len(self._start) :].tolist()
            padding = len(self._tokenizer.encode(self.family.shot_padding))
            return ids[padding : len(ids) - padding]

        one = written(1)
        each = len(written(2)) - len(one) if view.as_video else len(one)
        return one[:each], one[each:]


def _timed_video(placeholder: int, runs: list[int], steps: int) -> Iterator[_Expansion]:
    """The runs of a video's placeholders, of which each of its `steps` has an equal share."""
    share, start = sum(runs) // steps, 0
    for length in runs:
        yield [placeholder] * length, [place // share for place in range(start, start + length)]
        start += length
