"""A large study with no pixels: generated timelines, and scripted models to ask."""

import json
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from random import Random

from reeltext.files import file_hash, write_cached, write_text
from reeltext.ingest.timeline import keep_timeline
from reeltext.ingest.videos import lone_video
from reeltext.models.protocol import Answer, Group, Prompt, Usage
from reeltext.models.spec import PythonSpec
from reeltext.study.folder import StudyFolder
from reeltext.study.tables import DYNAMICS_REFERENCES, QUESTIONS
from reeltext.text.exact import exact_spans
from reeltext.text.span import Sample
from reeltext.text.timeline import Timeline
from reeltext.video.facts import Probe
from reeltext.video.prepare import probe_file
from reeltext.video.render.recipe import Recipe
from reeltext.video.render.truth import Line, Role, Truth, save_truth
from reeltext.video.render.words import Phrases

SECONDS = 2306
QUESTIONS_A_VIDEO = 55
DOMAINS = 4
_SIZE = (1280, 720)
_RECIPE = Recipe(seconds=SECONDS, size=_SIZE)
_SLIDE: tuple[tuple[Role, int], ...] = (
    ("heading", 40),
    ("sentence", 28),
    ("sentence", 28),
    ("field", 28),
    ("headline", 28),
)
_SETTINGS = f"""\
timeline.exact = true  # The videos are stand-ins, with no frames to read again.
questions.per_minute = 600
questions.per_video = {QUESTIONS_A_VIDEO}
needle.window_minutes = [10]
"""


def generate_study(root: Path, videos: int, models: int) -> Path:
    """Returns the folder of its videos: stand-ins whose probes and timelines are in the cache."""
    write_text(root / "study.toml", _SETTINGS)
    study, probe = (
        StudyFolder(root),
        Probe(duration=SECONDS, width=_SIZE[0], height=_SIZE[1], codec=""),
    )
    for number in range(videos):
        file = root / "videos" / f"domain-{number % DOMAINS}" / f"talk-{number}.mp4"
        write_text(file, f"The stand-in for video {number}")
        write_cached(probe_file(study.cache, file_hash(file)), asdict(probe))
        samples, lines = _generate_text(Random(number))
        truth = Truth(video_hash=file_hash(file), recipe=_RECIPE, lines=lines)
        save_truth(file, truth)
        keep_timeline(study, lone_video(study, file), Timeline(samples, exact_spans(truth)))
    for number in range(models):
        write_text(
            study.models / f"scripted-{number}.toml",
            f'provider = "python"\nmodel = "{__name__}:Scripted"\n'
            f"options = {{ study = {json.dumps(str(root), ensure_ascii=False)}, "
            f"skill = {(number + 1) / (models + 1)} }}\n",
        )
    return root / "videos"


def _generate_text(draw: Random) -> tuple[list[Sample], tuple[Line, ...]]:
    """Slides of five lines, 8 to 20 s each, and a score that changes for ten minutes."""
    phrases, lines, cuts = Phrases(draw), [], [0]
    while (start := cuts[-1]) < SECONDS:
        cuts.append(min(start + draw.randint(8, 20), SECONDS))
        for row, (role, size) in enumerate(_SLIDE):
            lines.append(_line(phrases.make(role), role, start, cuts[-1], 80, 120 + 70 * row, size))
    score = 0
    for start in range(600, 1200, 30):
        score += draw.randint(1, 3)
        lines.append(_line(f"Visitors: {score}", "score", start, start + 30, 1000, 20, 28))
    samples = [
        Sample(time=float(time), change=0.2 * (time in cuts), read=False) for time in range(SECONDS)
    ]
    return samples, tuple(lines)


def _line(text: str, role: Role, start: float, end: float, left: int, top: int, size: int) -> Line:
    return Line(
        text=text,
        kind="scoreboard" if role == "score" else "slide",
        role=role,
        size=size,
        start=start,
        end=end,
        box=(left, top, left + len(text) * size / 2, top + size),
        enters=start,
        leaves=end,
    )


class Scripted:
    """Looks at no frame. It has the answer key, and uses it for a share of the prompts."""

    def __init__(self, spec: PythonSpec) -> None:
        self._root = Path(str(spec.options["study"]))
        self._skill = float(str(spec.options["skill"]))

    def fits(self, group: Group) -> bool:
        return True

    def estimate(self, group: Group) -> list[Usage]:
        return [Usage() for _prompt in group.prompts]

    def answer(self, groups: Iterable[Group]) -> Iterator[dict[str, Answer]]:
        for group in groups:
            video = group.prefix.video.key if group.prefix.video else ""
            yield {prompt.key: Answer("ok", self._reply(video, prompt)) for prompt in group.prompts}

    def _reply(self, video: str, prompt: Prompt) -> str:
        draw = zlib.crc32(f"{self._skill}{prompt.key}".encode()) / 2**32
        known = _answer_key(self._root).get((video, prompt.text.partition("\n")[0]))
        return known if known and draw < self._skill else f"It may be {int(draw * 1e6) % SECONDS}."


@lru_cache(maxsize=1)
def _answer_key(root: Path) -> dict[tuple[str, str], str]:
    study, known = StudyFolder(root), {}
    keys = {name: video.key for name, video in study.usable_videos().items()}
    for question in study.read(QUESTIONS):
        known[keys[question.video_id], question.question] = question.answers[0]
        known[keys[question.video_id], question.grounding_question or ""] = f"{question.start} s"
    for clip in study.read(DYNAMICS_REFERENCES):
        known[keys[clip.video_id], clip.question] = ", ".join(clip.values)
    return known
