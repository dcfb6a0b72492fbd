"""Long test videos, made by joining a domain's clips. No file is written."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from random import Random
from typing import Any

from reeltext.files import hashes
from reeltext.models.protocol import FrameSource
from reeltext.questions.inputs import picture_encoder, pictures_of
from reeltext.questions.joined import Clip, unique_wording
from reeltext.questions.video_texts import built_videos, screens
from reeltext.study.folder import StudyFolder
from reeltext.study.records import Question, Video
from reeltext.study.tables import QUESTIONS, SHOTS, TEXT_SPANS, VIDEOS, Table
from reeltext.text.span import Box, Span
from reeltext.video.joined import JoinedVideo


@dataclass(frozen=True)
class LongVideo:
    """Clips in their order of play, and the way from each one's clock and frame to the whole's."""

    clips: Sequence[Video]
    pixels: JoinedVideo

    def as_seen_from(self, clip: Video) -> Video:
        """It keeps the clip's id and source, so that intervals still cluster by clip."""
        (width, height), duration = self.pixels.size, self.pixels.cuts[-1]
        return replace(clip, key=self.pixels.key, duration=duration, width=width, height=height)

    def place_question(self, question: Question) -> Question:
        clip, offset = self._places[question.video_id]
        time, start, end = (
            None if moment is None else moment + offset
            for moment in (question.time, question.start, question.end)
        )
        box = question.box and self._place_box(question.box, clip)
        return replace(question, time=time, start=start, end=end, box=box)

    def place_span(self, span: Span, video_id: str) -> Span:
        clip, offset = self._places[video_id]
        time, start, end = (moment + offset for moment in (span.time, span.start, span.end))
        return replace(span, time=time, start=start, end=end, box=self._place_box(span.box, clip))

    def _place_box(self, box: Box, clip: Video) -> Box:
        width, height = self.pixels.size
        zoom = min(width / clip.width, height / clip.height)
        x, y = (width - zoom * clip.width) / 2, (height - zoom * clip.height) / 2
        return x + zoom * box[0], y + zoom * box[1], x + zoom * box[2], y + zoom * box[3]

    @cached_property
    def _places(self) -> dict[str, tuple[Video, float]]:
        pairs = zip(self.clips, self.pixels.cuts, strict=False)
        return {clip.video_id: (clip, offset) for clip, offset in pairs}


def long_videos(study: StudyFolder, domain: str) -> dict[str, LongVideo]:
    """By the id of each clip that is in one. Empty unless `join.minutes` is set."""
    if not (minutes := study.settings.join.minutes):
        return {}
    clips = [video for video in built_videos(study, domain) if video.split == "test"]
    found: dict[str, LongVideo] = {}
    for group in group_clips(clips, 60 * minutes, study.settings.seed):
        # Whole seconds keep every sample of a clip on a sample of the whole.
        parts = tuple((study.file_of(clip), 0.0, float(math.ceil(clip.duration))) for clip in group)
        found |= dict.fromkeys((c.video_id for c in group), LongVideo(group, JoinedVideo(parts)))
    return found


def group_clips(clips: Sequence[Video], seconds: float, seed: int) -> list[list[Video]]:
    """The shorter clips, in seeded runs that are at least so long where there are enough."""
    short = [clip for clip in clips if clip.duration < seconds]
    groups: list[list[Video]] = [[]]
    length = 0.0
    for clip in sorted(short, key=lambda clip: Random(f"{seed}/{clip.key}").random()):
        if length >= seconds:
            groups.append([])
            length = 0.0
        groups[-1].append(clip)
        length += clip.duration
    if length < seconds and len(groups) > 1:
        rest = groups.pop()
        groups[-1] += rest
    return [group for group in groups if len(group) > 1]


def as_asked(study: StudyFolder, video: Video, long: LongVideo | None) -> tuple[Video, FrameSource]:
    """The video on which a clip's questions are asked, and its pixels."""
    return (long.as_seen_from(video), long.pixels) if long else (video, study.file_of(video))


def asked_questions(study: StudyFolder, domain: str) -> list[Question]:
    """The domain's questions, each on its long video's clock; less those that are not unique."""
    if not study.settings.join.minutes:
        return study.read(QUESTIONS, domain=domain)
    read: list[Table[Any]] = [VIDEOS, TEXT_SPANS, SHOTS, QUESTIONS]
    files = [study.settings_file, *(study.table_file(table, domain=domain) for table in read)]
    return _joined_questions(study.root, domain, tuple(hashes(files)))


@lru_cache(maxsize=64)
def _joined_questions(root: Path, domain: str, _hashes: object) -> list[Question]:
    study = StudyFolder(root)
    joined, questions = long_videos(study, domain), study.read(QUESTIONS, domain=domain)
    encoder = picture_encoder(study) if any(each.scene for each in questions) else None
    clips = {
        screen.video.video_id: Clip(screen, pictures_of(study, screen, encoder))
        for screen in screens(study, domain)
        if screen.video.video_id in joined
    }
    asked = []
    for question in questions:
        if not (long := joined.get(question.video_id)):
            asked.append(question)
            continue
        others = [clips[clip.video_id] for clip in long.clips if clip.video_id != question.video_id]
        if unique := unique_wording(question, clips[question.video_id], others):
            asked.append(long.place_question(unique))
    return asked
