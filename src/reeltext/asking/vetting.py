"""Makes what a model returns safe to store, whoever wrote the model."""

from dataclasses import replace
from math import isfinite

from reeltext import limits
from reeltext.errors import printable
from reeltext.models.protocol import Answer, Usage


def vetted(answer: object) -> Answer:
    """The answer with storable text and use, or an `error` if it is no answer in words."""
    if not isinstance(answer, Answer):
        return Answer("error", detail=f"the model gave {type(answer).__name__}, not an Answer")
    usage = believable(answer.usage)
    if odd := [text for text in (answer.reply, answer.reasoning) if not isinstance(text, str)]:
        return Answer(
            "error", detail=f"the model gave {type(odd[0]).__name__}, not text", usage=usage
        )
    # JSON can carry half an emoji, which no table can.
    reply, reasoning = (
        t.encode(errors="replace").decode() for t in (answer.reply, answer.reasoning)
    )
    detail = printable(str(answer.detail))  # Often a server's own words.
    name = printable(str(answer.served_by))
    return replace(
        answer, reply=reply, reasoning=reasoning, detail=detail, usage=usage, served_by=name
    )


def believable(usage: Usage) -> Usage:
    """The usage as given, or an empty one if no request could have had such counts."""
    counts = (usage.input_tokens, usage.output_tokens, usage.reasoning_tokens)
    in_range = all(0 <= n <= limits.REQUEST_TOKENS for n in counts)
    return usage if in_range and isfinite(usage.usd) and usage.usd >= 0 else Usage()
