"""Inputs that pass a model's context, made by joining shorter videos."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import cycle, islice
from typing import Any

from reeltext.asking.request import View
from reeltext.evaluation.trials import Trial
from reeltext.questions.video_text import VideoText
from reeltext.study.folder import StudyFolder
from reeltext.study.records import Question, Video
from reeltext.tasks.sampling import GRID_SECONDS, uniform_times
from reeltext.training.instructions.clips import Clip
from reeltext.training.instructions.joining import shifted
from reeltext.video.joined import JoinedVideo


def seen_with(trial: Trial, **changes: Any) -> Trial:
    view = replace(trial.request.view, **changes)
    return replace(trial, request=replace(trial.request, view=view))


def by_view(trials: Sequence[Trial]) -> list[list[Trial]]:
    """The trials that share each view, most first."""
    groups = defaultdict(list)
    for trial in trials:
        groups[trial.request.view.key].append(trial)
    return sorted(groups.values(), key=len, reverse=True)


def joined_videos(trials: Sequence[Trial], frames: int, study: StudyFolder) -> Iterator[Trial]:
    """Each question once, on `frames` frames of its video joined to others, 2 s or more apart."""
    questions = {(trial.video, trial.item.id): trial for trial in trials}.values()
    videos, groups = dict.fromkeys(trial.video for trial in questions), [list[Video]()]
    for video in videos:
        groups[-1].append(video)
        if sum(each.duration for each in groups[-1]) >= frames * GRID_SECONDS:
            groups.append([])
    *groups, left_over = groups
    for group in groups:
        group += left_over if group is groups[-1] else []
        pixels = JoinedVideo(tuple((study.file_of(each), 0.0, each.duration) for each in group))
        times = uniform_times(0, pixels.cuts[-1], frames)
        for trial in (each for each in questions if each.video in group):
            yield seen_with(trial, video=pixels, times=times)


def joined_stretches(
    trials: Sequence[Trial], frames: int, most_inputs: int, texts: Mapping[str, VideoText]
) -> Iterator[Trial]:
    """Questions on lines, with their stretches played in turn until there are `frames` frames.

    Only the shape with the most questions is joined. No stretch then needs black bars, so its
    frames are those that were encoded for it alone. `texts` is by `video_id`.
    """
    stretches = by_view(trials)
    ((shape, _),) = Counter(_shape(trial.request.view) for trial in trials).most_common(1)
    stretches = [asked for asked in stretches if _shape(asked[0].request.view) == shape]
    each = math.ceil(frames / len(stretches[0][0].request.view.times))
    inputs = max(1, min(most_inputs, len(stretches) // each))
    for first in range(inputs):
        yield from _in_turn(list(islice(cycle(stretches[first::inputs]), each)), texts)


def _shape(view: View) -> tuple[int, ...]:
    assert view.video is not None
    shrink = min(1.0, view.max_side / max(view.video.size))
    return tuple(round(side * shrink) for side in view.video.size)


def _in_turn(stretches: Sequence[list[Trial]], texts: Mapping[str, VideoText]) -> Iterator[Trial]:
    """The stretches' questions on one clock, less those whose words an earlier stretch shows."""
    views = [asked[0].request.view for asked in stretches]
    clips = [view.video.clips[0] for view in views if isinstance(view.video, JoinedVideo)]
    pixels, passed = JoinedVideo(tuple(clips)), list[tuple[VideoText, float, float]]()
    *cuts, duration = pixels.cuts
    times = tuple(cut + time for cut, view in zip(cuts, views, strict=True) for time in view.times)
    for asked, cut, (_, start, end) in zip(stretches, cuts, clips, strict=True):
        for trial in asked:
            item = trial.item
            assert isinstance(item, Question)
            if not any(_shows(item.answers[0], *stretch) for stretch in passed):
                item = shifted(item, Clip(0, end - start), cut)
                moved = replace(trial, item=item, video=replace(trial.video, duration=duration))
                yield seen_with(moved, video=pixels, times=times, duration=duration)
        passed.append((texts[asked[0].item.video_id], start, end))


def _shows(words: str, text: VideoText, start: float, end: float) -> bool:
    return any(line.start < end and start < line.end for line in text.showing(words))
