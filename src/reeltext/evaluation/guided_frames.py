"""The frames that guidance chose for a model, kept so that its requests keep their keys.

A choice depends on the reader, the ranking and two encoders. Any of them may change with a release
or a processor, and the answers to the earlier choice would then go unused. So each choice is
appended to `items/guided_frames/<video key>.jsonl` before the model is asked.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import TypeAdapter

from reeltext.asking.request import Request
from reeltext.files import append_record, read_records
from reeltext.models.spec import Guidance
from reeltext.study.folder import StudyFolder
from reeltext.study.given_settings import GivenSettings
from reeltext.study.records import Item
from reeltext.text.span import Box, Window

_SLACK_SECONDS = 0.01


@dataclass(frozen=True, kw_only=True)
class GuidedFrames:
    """What guidance made of one request."""

    model: str
    id: str
    """The item's id."""
    window_minutes: int | None
    settings: GivenSettings
    plain_key: str | None = None
    """The key of the request before guidance, where it is known."""
    plain_prompt: str
    prompt: str
    times: tuple[float, ...]
    crops: tuple[Box, ...]
    """Empty where guidance found nothing, and left the request as it was."""
    request_key: str
    cited_time: float | None = None
    """The moment that ranked first. Choices from before format 2 do not say."""

    def applied_to(self, plain: Request, window: Window) -> Request | None:
        """The guided request, or None if this choice was made for another request."""
        if self.plain_key not in {None, plain.key} or self.plain_prompt != plain.prompt:
            return None
        view = replace(plain.view, times=self.times, crops=self.crops) if self.crops else plain.view
        request = replace(plain, view=view, prompt=self.prompt, cited_time=self.cited_time)
        is_inside = all(
            window[0] - _SLACK_SECONDS <= t <= window[1] + _SLACK_SECONDS for t in view.times
        )
        return (
            request if request.key == self.request_key and (self.plain_key or is_inside) else None
        )


_PACK = TypeAdapter(list[GuidedFrames])


class FrameChoices:
    """One model's choices in one domain."""

    def __init__(self, study: StudyFolder, domain: str, model: str, guidance: Guidance) -> None:
        self._study, self._model, self.guidance = study, model, guidance
        self._keys = {name: v.key for name, v in study.usable_videos(domain=domain).items()}
        self._settings = GivenSettings.of(study, ["timeline"]).with_section("guided", guidance)
        self._stored: dict[str, dict[str, list[GuidedFrames]]] = {}

    def stored(
        self, item: Item, window_minutes: int | None, plain: Request, window: Window
    ) -> Request | None:
        """The request that an earlier choice makes of the `plain` one, if there is one."""
        requests = (
            choice.applied_to(plain, window)
            for choice in self._of(item)
            if choice.window_minutes == window_minutes
            and not self._settings.changed_since(choice.settings, ["timeline", "guided"])
        )
        return next(filter(None, requests), None)

    def record(
        self, item: Item, window_minutes: int | None, plain: Request, request: Request
    ) -> GuidedFrames:
        """The record by which `stored` would give `request`."""
        return GuidedFrames(
            model=self._model,
            id=item.id,
            window_minutes=window_minutes,
            settings=self._settings,
            plain_key=plain.key,
            plain_prompt=plain.prompt,
            prompt=request.prompt,
            times=request.view.times,
            crops=request.view.crops,
            request_key=request.key,
            cited_time=request.cited_time,
        )

    def _of(self, item: Item) -> list[GuidedFrames]:
        if item.video_id not in self._stored:
            by_id = self._stored[item.video_id] = defaultdict[str, list[GuidedFrames]](list)
            for pack in read_records(_log(self._study, self._keys[item.video_id])):
                for choice in _PACK.validate_python([c for c in pack if c["model"] == self._model]):
                    by_id[choice.id].append(choice)
        return self._stored[item.video_id][item.id]


def keep_choices(
    study: StudyFolder, domain: str, choices: Iterable[tuple[str, GuidedFrames]]
) -> None:
    """Store new choices, each given with its video's id."""
    by_video: dict[str, list[GuidedFrames]] = defaultdict(list)
    for video_id, choice in choices:
        if choice not in by_video[video_id][-1:]:  # An item's windows share its one control.
            by_video[video_id].append(choice)
    videos = study.usable_videos(domain=domain) if by_video else {}
    for video_id, pack in by_video.items():
        append_record(_log(study, videos[video_id].key), _PACK.dump_python(pack, mode="json"))


def _log(study: StudyFolder, video_key: str) -> Path:
    return study.items / "guided_frames" / f"{video_key}.jsonl"
