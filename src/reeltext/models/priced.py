"""Puts a price on the requests of a model written in Python."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from reeltext.models.hosted import image_tokens
from reeltext.models.hosted.sizing import frame_size, text_tokens
from reeltext.models.protocol import Answer, Group, Model, Usage
from reeltext.models.spec import PythonPrices


class PricedModel:
    """A Python model whose estimates and answers carry dollars, by its file's `[prices]`.

    An answer costs the dollars that it reports, or else its tokens at those prices. One that
    reports neither costs its estimate.
    """

    def __init__(self, model: Model, prices: PythonPrices) -> None:
        self._model = model
        self._prices = prices

    def fits(self, group: Group) -> bool:
        return self._model.fits(group)

    def estimate(self, group: Group) -> list[Usage]:
        prefix = group.prefix
        frame = image_tokens.patches("", *frame_size(prefix, prefix.max_side))
        shared = text_tokens(prefix.text) + len(prefix.times) * frame
        guesses = (Usage(shared + text_tokens(p.text), p.max_tokens) for p in group.prompts)
        return [
            self._priced(guess if own == Usage() else own)
            for own, guess in zip(self._model.estimate(group), guesses, strict=True)
        ]

    def answer(self, groups: Iterable[Group]) -> Iterator[dict[str, Answer]]:
        estimates: dict[str, Usage] = {}

        def noted(group: Group) -> Group:
            estimates.update(zip((p.key for p in group.prompts), self.estimate(group), strict=True))
            return group

        def priced(key: str, answer: Answer) -> Answer:
            if not isinstance(answer, Answer) or key not in estimates:
                return answer  # The runner names the fault.
            silent = answer.usage == Usage()
            return replace(answer, usage=estimates[key] if silent else self._priced(answer.usage))

        for answers in self._model.answer(map(noted, groups)) or ():
            yield {key: priced(key, answer) for key, answer in (answers or {}).items()}

    def _priced(self, usage: Usage) -> Usage:
        prices = self._prices
        tokens = usage.input_tokens * prices.input + usage.output_tokens * prices.output
        return replace(usage, usd=usage.usd or prices.request + tokens / 1e6)
