"""Long test videos, made by joining a domain's clips. No file is written."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from random import Random

from reeltext.files import content_key
from reeltext.models.protocol import FrameSource
from reeltext.study.benchmarks import locked_benchmarks
from reeltext.study.folder import StudyFolder
from reeltext.study.item_store import ItemStore
from reeltext.study.records import JoinedClip, Question, Video
from reeltext.study.tables import JOINED_CLIPS, JOINED_QUESTIONS, QUESTIONS
from reeltext.text.span import Box, Span
from reeltext.video.joined import JoinedVideo


@dataclass(frozen=True)
class LongVideo:
    """Clips in their order of play, and the way from each one's clock and frame to the whole's."""

    clips: Sequence[Video]
    pixels: JoinedVideo

    def as_seen_from(self, clip: Video) -> Video:
        """The joined video under a clip's id and source, so that intervals cluster by clip."""
        (width, height), duration = self.pixels.size, self.pixels.cuts[-1]
        return replace(clip, key=self.pixels.key, duration=duration, width=width, height=height)

    def place_question(self, question: Question) -> Question:
        clip, offset = self._places[question.video_id]
        times = {name: getattr(question, name) for name in ("time", "start", "end", "second_time")}
        moved = {name: time + offset for name, time in times.items() if time is not None}
        box = question.box and self._place_box(question.box, clip)
        return replace(
            question, **moved, rivals=tuple(t + offset for t in question.rivals), box=box
        )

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


def planned_long_videos(study: StudyFolder, domain: str) -> list[LongVideo]:
    """The joined videos that the settings call for. An imported benchmark's stay as they were."""
    if not (minutes := study.settings.join.minutes):
        return []
    tested = [v for v in study.usable_videos(domain=domain).values() if v.split == "test"]
    groups = group_clips([v for v in tested if v.build], 60 * minutes, study.settings.seed)
    free = {video.key: video for video in tested if not video.build}
    for locked in locked_benchmarks(study, "imported"):
        if locked.protocol.get("join.minutes") == minutes:
            groups += ([free.pop(k) for k in keys if k in free] for keys in locked.joined or ())
    return [long_video_of(study, group) for group in groups if len(group) > 1]


def clips_by_video(clips: Iterable[JoinedClip]) -> dict[str, list[str]]:
    """By each joined video's key, the ids of its clips in their order of play."""
    groups = defaultdict(list)
    for clip in clips:
        groups[clip.joined_key].append(clip.video_id)
    return groups


def long_videos(study: StudyFolder, domain: str) -> dict[str, LongVideo]:
    """The joined videos of the `joined_clips` table, by the id of each clip that is in one."""
    if not study.settings.join.minutes:
        return {}
    videos = study.usable_videos(domain=domain)
    present = (c for c in study.read(JOINED_CLIPS, domain=domain) if c.video_id in videos)
    groups = ([videos[name] for name in names] for names in clips_by_video(present).values())
    return _by_clip(long_video_of(study, clips) for clips in groups)


def long_video_of(study: StudyFolder, clips: Sequence[Video]) -> LongVideo:
    # Whole seconds keep every sample of a clip on a sample of the whole.
    parts = tuple((study.file_of(clip), 0.0, float(math.ceil(clip.duration))) for clip in clips)
    return LongVideo(clips, JoinedVideo(parts))


def _by_clip(joined: Iterable[LongVideo]) -> dict[str, LongVideo]:
    return {clip.video_id: long for long in joined for clip in long.clips}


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
    """The domain's questions, each on its joined video's clock; less those with several answers."""
    return joined_as_asked(study, domain)[1]


def joined_as_asked(
    study: StudyFolder, domain: str, questions: Sequence[Question] | None = None
) -> tuple[dict[str, LongVideo], list[Question]]:
    """The joined videos by clip, and the questions as they are asked.

    Given `questions`, it reads the item store and not the join's tables, which a build that has
    yet to settle its questions may lack.
    """
    if questions is None:
        joined, questions = long_videos(study, domain), study.read(QUESTIONS, domain=domain)
        rows = study.read(JOINED_QUESTIONS, domain=domain) if joined else []
    else:
        joined, store = (
            _by_clip(planned_long_videos(study, domain)),
            ItemStore(study, JOINED_QUESTIONS),
        )
        clips = (
            clip for name, long in joined.items() for clip in long.clips if clip.video_id == name
        )
        rows = [row for clip in clips for row in store.rows(clip)]
    wordings, asked = {row.key: row for row in rows}, []
    for question in questions:
        if not (long := joined.get(question.video_id)):
            asked.append(question)
        elif (row := wordings.get(wording_key(question, long))) and row.question:
            worded = replace(
                question, question=row.question, grounding_question=row.grounding_question
            )
            asked.append(long.place_question(worded))
    return joined, asked


def wording_key(question: Question, long: LongVideo) -> tuple[str, str, str]:
    """The `JoinedQuestion.key` of a question's wording in a joined video."""
    return question.id, long.pixels.key, content_key(question.question, question.grounding_question)
