"""Detects models whose replies are always cut off or empty."""

from collections.abc import Iterable, Sequence

from reeltext.asking.request import Outcome
from reeltext.errors import ReeltextError
from reeltext.metrics.reasoning import without_reasoning
from reeltext.models.protocol import Answer

FIRST_REPLIES = 8
"""So many are asked before the others are paid for."""
_MIN_FAILED_REPLIES = 6
ADVICE = (
    'If it thinks, raise reasoning_tokens in its file, or set thinking = "off". If it is only '
    "wordy, raise the task's max_tokens, or set checks.max_cut_off_rate = 1 in study.toml."
)


class CutOff(ReeltextError):
    """The error that stops such a model. `outcomes` has one for each request, asked or not."""

    outcomes: Sequence[Outcome] = ()


def is_empty(answer: Answer) -> bool:
    return not without_reasoning(answer.reply).strip()


def all_fail(failures: Iterable[bool]) -> bool:
    """Whether there are enough to tell, and all are true. Reads no further than a false one."""
    count = 0
    for failed in failures:
        if not failed:
            return False
        count += 1
    return count >= _MIN_FAILED_REPLIES
