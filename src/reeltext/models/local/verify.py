"""Check the packed engine against plain `generate`, on a user's own weights."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from PIL import Image, ImageDraw, ImageFont, ImageOps

from reeltext.errors import ReeltextError
from reeltext.files import content_key
from reeltext.models.local.model import LocalModel
from reeltext.models.protocol import Answer, Frame, Group, Prefix, Prompt

SIGNS = ("HARBOUR", "Gate 42", "Oslo 7:15")
QUESTIONS = (
    "What word is on the first sign?",
    "What is the number of the gate?",
    "Which city is named? Answer in one word.",
)


@dataclass(frozen=True)
class Comparison:
    """One question's answers from the packed engine and from `generate`."""

    case: str
    question: str
    packed: Answer
    plain: Answer

    @property
    def agrees(self) -> bool:
        """The same reply, to an input of the same length. Two errors do not agree."""
        packed, plain = ((a.status, a.reply, a.usage) for a in (self.packed, self.plain))
        return packed == plain and self.packed.status != "error"


class Signs:
    """A video that shows sign `n` from second `n`."""

    size = (768, 432)
    key = content_key(SIGNS, size)

    def frames_at(
        self, times: Sequence[float], max_side: int | None = None
    ) -> Iterator[Image.Image]:
        side = min(max_side or self.size[0], self.size[0])
        for time in times:
            image = Image.new("RGB", self.size, "white")
            font = ImageFont.load_default(96)
            ImageDraw.Draw(image).text((120, 160), SIGNS[int(time)], "black", font)
            yield ImageOps.contain(image, (side, side))


def verify(model: LocalModel, max_tokens: int = 12) -> list[Comparison]:
    """Ask a few questions both ways. In half precision, rounding alone may change a reply."""
    engine = model.checkpoint.packed_engine()
    if engine is None:
        raise ReeltextError(
            f"{model.source} has no adapter and always runs on plain generate: nothing to verify."
        )
    video, (first, second, third) = Signs(), (Frame(time) for time in range(len(SIGNS)))
    cases = {
        "frames": (Prefix(video, (first, second, third), 768), QUESTIONS),
        "interleaved": (Prefix(video, ("0s:", first, "1s:", second), 768), QUESTIONS[:2]),
        "slices": (Prefix(video, (first,), 768, slices=4), QUESTIONS[:1]),
        "no frames": (Prefix(None, (), 768), QUESTIONS[1:]),
    }
    comparisons = []
    for case, (prefix, questions) in cases.items():
        group = Group(prefix, tuple(Prompt(text, text, max_tokens) for text in questions))
        packed, plain = (
            {key: answer for batch in batches for key, answer in batch.items()}
            for batches in (engine.answer([group]), model.checkpoint.answer_plainly(group))
        )
        comparisons += [Comparison(case, text, packed[text], plain[text]) for text in questions]
    return comparisons
