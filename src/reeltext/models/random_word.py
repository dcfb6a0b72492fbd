"""M4-ViteVQA's baseline: a random word of the video's text, whatever the question."""

import random
from collections.abc import Iterable, Iterator
from dataclasses import replace

from reeltext.models.protocol import Answer, Frame, Group, Model, Prompt, Usage

_FRAMES_READ = 4


class RandomWord:
    """A model that answers with any word that OCR finds."""

    def __init__(self, reader: Model) -> None:
        self._reader = reader

    def fits(self, group: Group) -> bool:
        return True

    def estimate(self, group: Group) -> list[Usage]:
        return [Usage() for _prompt in group.prompts]

    def answer(self, groups: Iterable[Group]) -> Iterator[dict[str, Answer]]:
        for group in groups:
            readings = self._read(group)
            words = [word for reading in readings for word in reading.reply.split()] or [""]
            failure = next((reading for reading in readings if reading.status == "error"), None)
            yield {
                prompt.key: failure or Answer("ok", random.Random(prompt.key).choice(words))
                for prompt in group.prompts
            }

    def _read(self, group: Group) -> list[Answer]:
        times = group.prefix.times
        spread = times[:: -(-len(times) // _FRAMES_READ) or 1]
        singles = (
            Group(replace(group.prefix, parts=(Frame(time),)), (Prompt(str(time), "", 1),))
            for time in spread
        )
        return [answer for pack in self._reader.answer(singles) for answer in pack.values()]
