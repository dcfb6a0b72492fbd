"""Makes what a model returns safe to store, whoever wrote the model."""

from dataclasses import replace
from math import isfinite

from reeltext import limits
from reeltext.errors import printable
from reeltext.models.protocol import Answer, Usage


def vetted(answer: object) -> Answer:
    """What is no answer in words becomes an `error`, which the next run asks again."""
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
    return replace(answer, reply=reply, reasoning=reasoning, detail=detail, usage=usage)


def believable(usage: Usage) -> Usage:
    """No use at all, in place of counts that no request can have and no table can hold."""
    counts = (usage.input_tokens, usage.output_tokens, usage.reasoning_tokens)
    in_range = all(0 <= n <= limits.REQUEST_TOKENS for n in counts)
    return usage if in_range and isfinite(usage.usd) and usage.usd >= 0 else Usage()
