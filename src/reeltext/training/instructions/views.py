"""From the views that tasks plan to stored examples, and back to the very same views."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from reeltext.asking.request import View
from reeltext.errors import ReeltextError
from reeltext.files import content_key
from reeltext.models.protocol import FrameSource
from reeltext.study.folder import StudyFolder
from reeltext.study.records import Item, Video
from reeltext.training.instructions.example import STAGES, Example, SetName
from reeltext.training.instructions.leaks import source_id
from reeltext.video.joined import JoinedVideo


@dataclass(frozen=True, kw_only=True)
class Turn:
    """One prompt and its reply, with the view and the item that they come from."""

    kind: str
    view: View
    prompt: str
    reply: str
    item: Item


class Footage:
    """The study's videos by content, so that an example outlives a change of name."""

    def __init__(self, study: StudyFolder) -> None:
        self._files = {video.key: study.file_of(video) for video in study.usable_videos().values()}

    def view_of(self, example: Example) -> View:
        """What evaluation shows for this kind of question. `prefix_of` lays it out."""
        return View(
            video=self._pixels(example),
            times=example.times,
            crops=example.crops,
            max_side=example.max_side,
            slices=example.slices,
            time_prompt=example.time_prompt,
            duration=example.duration,
        )

    def _pixels(self, example: Example) -> FrameSource:
        for name, key in zip(example.video_ids, example.video_keys, strict=True):
            if key not in self._files:
                raise ReeltextError(
                    f"The instruction set uses {name}, which has since changed or left the study. "
                    "Run `reeltext instructions` again."
                )
        files = [self._files[key] for key in example.video_keys]
        if not example.clip_starts:
            return files[0]
        return JoinedVideo(tuple(zip(files, example.clip_starts, example.clip_ends, strict=True)))


def packed(
    name: SetName, videos: Sequence[Video], turns: Iterable[Turn], most: int
) -> Iterator[Example]:
    """Independent questions that share a view, dealt into examples of up to `most` turns."""
    by_view: dict[tuple[str, str], dict[str, Turn]] = defaultdict(dict)
    for turn in turns:
        by_view[turn.kind, turn.view.key].setdefault(turn.prompt, turn)
    for sharing in by_view.values():
        listed = list(sharing.values())
        count = -(-len(listed) // most)
        for first in range(count):
            yield example_of(name, videos, listed[first::count], dialogue=False)


def example_of(
    name: SetName, videos: Sequence[Video], turns: Sequence[Turn], *, dialogue: bool
) -> Example:
    """The row for some turns that share one view, from which `Footage.view_of` restores it."""
    view = turns[0].view
    clips = view.video.clips if isinstance(view.video, JoinedVideo) else ()
    prompts, replies = tuple(t.prompt for t in turns), tuple(t.reply for t in turns)
    return Example(
        id=f"{name}-{content_key(view.key, prompts, replies, dialogue)[:16]}",
        set_name=name,
        stage=STAGES[name],
        kind=turns[0].kind,
        video_ids=tuple(video.video_id for video in videos),
        video_keys=tuple(video.key for video in videos),
        source_hashes=tuple(video.source_hash for video in videos),
        source_ids=tuple(source_id(video.source) for video in videos),
        clip_starts=tuple(start for _, start, _ in clips),
        clip_ends=tuple(end for _, _, end in clips),
        times=view.times,
        crops=view.crops,
        max_side=view.max_side,
        slices=view.slices,
        time_prompt=view.time_prompt,
        duration=view.duration,
        prompts=prompts,
        replies=replies,
        dialogue=dialogue,
        item_ids=tuple(turn.item.id for turn in turns),
        model_labelled=any(turn.item.model_labelled for turn in turns),
    )
