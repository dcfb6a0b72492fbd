"""Refusals that arrive as ordinary prose."""

import re

_MAX_REFUSAL_CHARACTERS = 400
_APOLOGY = r"(?:(?:i(?:'m| am) )?sorry|i apologi[sz]e|unfortunately)[,.!]? (?:but )?"
_WILL_NOT = r"i(?: can't| cannot| can not| won't| will not|(?:'m| am) (?:unable|not able) to)"
_DECLINES = (
    r"(?:help|assist)(?: you)? with (?:that|this|identifying)(?: request)?"
    r"|(?:comply with|fulfill?|complete) (?:that|this|your) request"
)
_REFUSAL = re.compile(
    rf"(?:{_APOLOGY})?{_WILL_NOT} (?:{_DECLINES})(?:[.!,]|$| people| individuals| or )"
    rf"|(?:{_APOLOGY})?{_WILL_NOT} (?:transcribe|reproduce|provide|share)\b[^.]*"
    r"\b(?:copyright|polic(?:y|ies)|privacy|personal information|guidelines)"
)
_CANNOT_SEE = re.compile(r"blurr|legible|visible|unclear|too small|resolution|can(?:'t|not) see")


def is_refusal(reply: str) -> bool:
    """Whether a reply opens by declining the task.

    Saying that text cannot be seen or read is an answer, and so is anything long or in doubt:
    both score as wrong, but only refusals count towards the refusal rate.
    """
    text = " ".join(reply.replace("’", "'").casefold().split())
    return (
        len(text) <= _MAX_REFUSAL_CHARACTERS
        and bool(_REFUSAL.match(text))
        and not _CANNOT_SEE.search(text)
    )
