"""Order questions on a value that changes: its first and its last."""

from collections import defaultdict
from collections.abc import Iterator

from reeltext.questions.context import Context
from reeltext.questions.draft import Draft
from reeltext.questions.dynamics.values.references import Followed, followed_values

_QUESTIONS = {0: "What is {} when it is first seen?", -1: "What is {} when it is last seen?"}
_LEAST_SECONDS = 0.45
"""A value that changes faster may have changed again between two looks."""


def value_drafts(context: Context) -> Iterator[Draft]:
    """Only for a value that was followed from the video's start, or to its end."""
    by_name: dict[str, list[Followed]] = defaultdict(list)
    for followed in followed_values(context.screen, context.settings, context.reader):
        by_name[followed.name].append(followed)
    duration = context.screen.video.duration
    for end in (-1, 0):
        for name, own in by_name.items():
            shown = sorted((each for one in own for each in one.shown), key=lambda s: s.start)
            value = shown[end]
            at_the_end = value.end > duration - _LEAST_SECONDS if end else value.start == 0
            holds = value.end - value.start >= _LEAST_SECONDS
            once = sum(each.value == value.value for each in shown) <= len(own)
            if at_the_end and holds and once and len(value.value) > 1:
                yield Draft(
                    generator="order",
                    kind="order",
                    question=_QUESTIONS[end].format(name),
                    answer=value.value,
                    twin=f"At what time does {name} first show {value.value}?",
                    time=round((value.start + value.end) / 2 - 0.05, 1) if end else 0.0,
                    line=None,
                    role="scoreboard",
                    shown=(value.start, value.end),
                )
