"""The judge's requests as the first release worded them, so that no verdict is paid for twice.

It showed the judge a reply with its reasoning, and took only quotes and emphasis off a needle's.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from reeltext.asking.request import Request
from reeltext.metrics.anls import accuracy
from reeltext.tasks.built_in.needle import NeedleCase
from reeltext.tasks.task import AnyTask, Case

_WRAPPED = re.compile(
    r"(\*\*|__|[*_`\"'])((?:(?!\1).)+)\1|“([^“”]+)”|‘([^‘’]+)’|«([^«»]+)»", re.DOTALL
)


def verdict_request(task: AnyTask, case: Case, written: str | None) -> Request | None:
    """The task's request to the judge, which a verdict on the reply as `written` also answers."""
    request = task.judge_request(case)
    if request is None or not written:
        return request
    shown = [
        written,
        *([_unwrapped(written, case.answers)] if isinstance(case, NeedleCase) else []),
    ]
    former = (task.judge_request(replace(case, prediction=text)) for text in shown)
    return replace(request, former_prompts=tuple(each.prompt for each in former if each))


def _unwrapped(reply: str, answers: Sequence[str]) -> str:
    text = reply.strip()
    while not accuracy(text, answers):
        if wrapped := _WRAPPED.fullmatch(text):
            text = wrapped[wrapped.lastindex or 0].strip()
        elif re.search(r"[^.][.。]$", text) and not any(a.endswith(text[-1]) for a in answers):
            text = text[:-1].rstrip()
        else:
            break
    return text
