"""How many of a video's frames or questions each step kept, and why the rest were dropped."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

from reeltext.study.records import FunnelCount

MODEL_ERROR = "model error; the next run retries"


class Funnel:
    """Counts what each step drops. What a step keeps is worked out from that, so it adds up."""

    def __init__(self, unit: Literal["frames", "questions"], steps: Sequence[str]) -> None:
        self._unit = unit
        self._drops: dict[str, Counter[str]] = {step: Counter() for step in steps}

    def drop(self, step: str, reason: str, count: int = 1) -> None:
        if count:
            self._drops[step][reason] += count

    def rows(self, video_id: str, kept: int) -> list[FunnelCount]:
        """The table's rows, step by step, given how many came through all the steps."""
        left = kept + sum(drops.total() for drops in self._drops.values())
        rows = []
        for step, drops in self._drops.items():
            left -= drops.total()
            rows += [
                FunnelCount(video_id=video_id, unit=self._unit, step=step, reason=why, count=count)
                for why, count in [(None, left), *drops.most_common()]
            ]
        return rows
