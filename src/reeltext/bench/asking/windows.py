"""`reeltext bench windows`: what shared needle windows save, counted from the task's own plans."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any, Literal

import torch
from PIL import Image
from scipy.stats import chisquare

from reeltext.asking.prefix import prefix_of
from reeltext.asking.request import Request, View
from reeltext.bench.asking.blotches import Blotches
from reeltext.models.local.families import base
from reeltext.models.local.features import FeatureCache
from reeltext.models.local.layout import ChatTokenizer
from reeltext.models.protocol import Group, Prompt
from reeltext.study.records import Question, Video
from reeltext.study.settings import NeedleSettings, Settings
from reeltext.tasks import sampling
from reeltext.tasks.built_in.needle import Needle

Windows = Literal["shared", "independent"]

DURATION = 2306.0
"""The mean length of TextVidBench's videos, in seconds."""
MINUTES = tuple(range(2, 21, 2))
_QUESTION = 'Which city is written under "Quiet Heron", on card {}?'
_BINS = 10


def bench_windows(
    chat_tokenizer: ChatTokenizer, videos: int = 5, questions: int = 60, needles: int = 20_000
) -> dict[str, Any]:
    """Counts are sums over the videos. No weights are loaded, and no model is run."""
    shared, independent = (
        [request for seed in range(videos) for request in _plan_video(seed, questions, windows)]
        for windows in ("shared", "independent")
    )
    groups: dict[View, list[Request]] = defaultdict(list)
    for request in shared:
        groups[request.view].append(request)
    tokens = sum(_prefill_tokens(chat_tokenizer, group) for group in groups.values())
    baseline = sum(_prefill_tokens(chat_tokenizer, [request]) for request in independent)
    return {
        "videos": videos,
        "video_seconds": DURATION,
        "questions_per_video": questions,
        "requests": len(shared),
        "windows": len(groups),
        "prefill_tokens": tokens,
        "baseline_prefill_tokens": baseline,
        "prefill_saving": baseline / tokens,
        "frames_distinct": len({(view.video, time) for view in groups for time in view.times}),
        "frames_encoded": _frames_encoded(groups),
        "baseline_frames_encoded": sum(len(request.view.times) for request in independent),
        "needles": needles,
        "uniformity": uniformity("shared", needles),
        "baseline_uniformity": uniformity("independent", needles),
    }


def uniformity(windows: Windows, needles: int) -> dict[str, float]:
    """Pearson's test that a needle is as likely in each tenth of its window, at every length.

    Each needle has a video of its own and one length, since the test needs independent draws.
    """
    lengths = [_settings(windows, (minutes,)) for minutes in MINUTES]
    draw = Random(0)
    counts: Counter[tuple[int, int]] = Counter()
    for seed in range(needles):
        length, time = seed % len(lengths), _needle_time(draw)
        (request,) = _plan(seed, 0, time, lengths[length])
        times = request.view.times
        counts[length, times.index(time) * _BINS // len(times)] += 1
    cells = [counts[length, tenth] for length in range(len(lengths)) for tenth in range(_BINS)]
    test = chisquare(cells, ddof=len(lengths) - 1)  # Each length's total is fixed.
    return {
        "chi_square": float(test.statistic),
        "degrees_of_freedom": len(cells) - len(lengths),
        "p_value": float(test.pvalue),
    }


def _settings(windows: Windows, minutes: tuple[int, ...]) -> Settings:
    unthinned = sampling.grid_size(max(minutes) * 60)
    return Settings(
        needle=NeedleSettings(window_minutes=minutes, windows=windows, max_frames=unthinned)
    )


def _needle_time(draw: Random) -> float:
    return draw.randrange(sampling.grid_size(DURATION)) * sampling.GRID_SECONDS


def _plan_video(seed: int, questions: int, windows: Windows) -> list[Request]:
    draw, settings = Random(seed), _settings(windows, MINUTES)
    plans = (_plan(seed, number, _needle_time(draw), settings) for number in range(questions))
    return [request for plan in plans for request in plan]


def _plan(seed: int, number: int, time: float, settings: Settings) -> list[Request]:
    name, pixels = str(seed), Blotches(seed)
    video = Video(video_id=name, source=name, status="ok", key=pixels.key, duration=DURATION)
    question = Question(
        id=f"{name}/{number}",
        video_id=name,
        generator="exact",
        question=_QUESTION.format(number),
        answers=("Oslo",),
        time=time,
    )
    return [planned.request for planned in Needle().plan(question, video, pixels, settings)]


def _prefill_tokens(chat_tokenizer: ChatTokenizer, requests: list[Request]) -> int:
    """For requests with one view: its frames once, and each question."""
    prompts = tuple(Prompt("", request.prompt, request.max_tokens) for request in requests)
    layout = chat_tokenizer.lay_out(Group(prefix_of(requests[0].view), prompts))
    return len(layout.ids) + sum(map(len, layout.endings))


def _frames_encoded(views: Iterable[View]) -> int:
    """Through the engine's own feature cache, with a counter in place of the vision tower."""
    encoded = 0

    def count(_image: Image.Image, _view: base.View) -> torch.Tensor:
        nonlocal encoded
        encoded += 1
        return torch.zeros(1, 1)

    thumbnail = base.View((32, 18), (32, 18))
    with TemporaryDirectory() as folder:
        cache = FeatureCache(Path(folder), count, torch.float32)
        for view in views:
            list(cache.stream(prefix_of(view), thumbnail))
    return encoded
