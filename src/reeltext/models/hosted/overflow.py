"""Recognises a server's word that a request is too large, and how much of it would fit."""

import re

_TOO_LARGE = re.compile(
    r"context_length_exceeded|exceed_context_size_error|prompt (is )?too long"
    r"|maximum context length|context length is only|longer than the (maximum )?model"
    r"|exceed(s|ed)? (the )?(available |max |model's )?"
    r"(maximum number of tokens|context (limit|length|size|window))"
    r"|too many images|too much media|at most \d+ image|payload size exceeds|image exceeds"
)
_MOST_IMAGES = re.compile(r"at most (\d+) image")
_NEEDED_TOKENS = re.compile(
    r"(?:n_prompt_tokens\W+|request \(|prompt is too long: |you (?:passed|requested(?: about)?) "
    r"|(?:request has|resulted in) |input token count \(|prompt \((?:total )?length )(\d{1,9})"
)
_CONTEXT_TOKENS = re.compile(
    r"(?:n_ctx\W+|context size \(|tokens > |context length is (?:only )?|model length of "
    r"|tokens allowed \(?)(\d{1,9})"
)
_SHARE_IF_UNTOLD = 0.75
_SHARE_OF_CONTEXT = 0.9
"""The rest is left for the text and the reply, which thinning does not shorten."""


def is_too_large(message: str) -> bool:
    """Whether an error's text, in lower case, says that the request is past a limit of size."""
    return _TOO_LARGE.search(message) is not None


def frames_that_fit(message: str, frames: int) -> int:
    """How many frames to try next, after a request with `frames` of them got this error."""
    message = message.lower()
    if most := _MOST_IMAGES.search(message):
        return min(int(most[1]), frames - 1)
    share = _SHARE_IF_UNTOLD
    needed, context = _NEEDED_TOKENS.search(message), _CONTEXT_TOKENS.search(message)
    if needed and context and int(context[1]) < int(needed[1]):
        share = _SHARE_OF_CONTEXT * int(context[1]) / int(needed[1])
    return min(max(int(frames * share), 1), frames - 1)
