"""A model that reeltext does not call: its requests are exported, and its replies imported."""

from collections.abc import Iterable, Iterator

from reeltext.files import content_key
from reeltext.models.protocol import Answer, Group, Usage
from reeltext.models.spec import OfflineSpec

PENDING = Answer("pending", detail="it waits for a reply; run `reeltext export requests DIR`")


class OfflineModel:
    """A model that accepts any request at no cost, and leaves it pending."""

    def fits(self, group: Group) -> bool:
        return True

    def estimate(self, group: Group) -> list[Usage]:
        return [Usage(output_tokens=prompt.max_tokens) for prompt in group.prompts]

    def answer(self, groups: Iterable[Group]) -> Iterator[dict[str, Answer]]:
        for group in groups:
            yield {prompt.key: PENDING for prompt in group.prompts}


def fingerprint(spec: OfflineSpec) -> str:
    """The key under which an offline model's replies are stored. Only its name is known."""
    return content_key(spec.provider, spec.model)
