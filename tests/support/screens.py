"""Hand-made timelines, a scripted `Ask`, and studies of rendered videos."""

import math
from pathlib import Path

from reeltext.asking.request import Outcome
from reeltext.files import file_hash
from reeltext.ingest.timeline import index_frames, read_text
from reeltext.models.protocol import Answer
from reeltext.questions.context import Context
from reeltext.questions.key_frames import choose_key_frames
from reeltext.questions.video_text import VideoText
from reeltext.questions.writing import write_questions
from reeltext.study.folder import StudyFolder
from reeltext.study.records import Video
from reeltext.study.sections.building import QuestionSettings
from reeltext.study.settings import Settings
from reeltext.study.tables import VIDEOS
from reeltext.text.span import Sample, Span
from reeltext.video.file import VideoFile
from reeltext.video.probe import probe
from reeltext.video.render import render_video

DOWN = Answer("error", detail="down")


def line(text, start, end, x=100, y=100, size=30, **more):
    box = (x, y, x + len(text) * size / 2, y + size)
    fields = {"time": start, "confidence": 0.99} | more
    return Span(text=text, start=start, end=end, box=box, **fields)


def centred(text, start, end, y, size=30):
    return line(text, start, end, x=640 - len(text) * size / 4, y=y, size=size)


def filmed(*spans, seconds=60):
    """A timeline under which the picture never holds still."""
    return screen_of(*spans, seconds=seconds, changes=dict.fromkeys(range(seconds), 0.4))


def screen_of(*spans, seconds=100, changes=None):
    """Unless `changes` has them by second, the picture changes a little with each line."""
    video = Video(
        video_id="v", source="v", status="ok", key="k", duration=seconds, width=1280, height=720
    )
    changes = changes or {time: 0.01 for span in spans for time in (span.start, span.end)}
    samples = [
        Sample(time=float(time), change=changes.get(time, 0.0), read=True)
        for time in range(math.ceil(seconds))
    ]
    return VideoText(video, VideoFile(Path("v"), "k", (1280, 720)), samples, spans, "rapidocr")


def slides(count, seconds=5):
    """One labelled value a slide, each label unlike the others."""
    lines = (
        line(f"Gate {n + 100}: {n + 5000}", n * seconds, (n + 1) * seconds) for n in range(count)
    )
    return screen_of(*lines, seconds=count * seconds)


class Replying:
    """An `Ask` that answers with `reply(request)`, a text or an `Answer`."""

    def __init__(self, reply=None):
        self.reply = reply
        self.requests = []

    def __call__(self, model, requests, label):
        self.requests += requests
        replies = [self.reply(request) for request in requests]
        return [Outcome(Answer("ok", r) if isinstance(r, str) else r, ()) for r in replies]


def settings_with(**questions):
    return Settings(questions=QuestionSettings(**questions))


def written(screen, ask=None, **questions):
    """The questions, and the count of each reason for a drop."""
    settings = settings_with(**questions)
    times, frame_funnel = choose_key_frames(screen, settings, ask)
    kept, funnel = write_questions(Context(screen, times, settings, ask))
    assert_adds_up(frame_funnel, len(times), given=len(screen.samples))
    assert_adds_up(funnel, len(kept))
    return kept, drops(funnel)


def drops(funnel):
    return {row.reason: row.count for row in funnel if row.reason}


def assert_adds_up(funnel, kept, given=None):
    for step in dict.fromkeys(row.step for row in funnel):
        counts = {row.reason: row.count for row in funnel if row.step == step}
        assert given in {None, sum(counts.values())}
        given = counts[None]
    assert given == kept


def study_of(root, paths, settings="", **video_fields):
    """A study whose domain `d` has these videos, read."""
    study = StudyFolder.create(root / "study")
    study.settings_file.write_text(settings)
    videos = []
    for path in paths:
        found, key = probe(path), file_hash(path)
        videos.append(
            Video(
                video_id=path.stem, source=str(path), path=str(path), status="ok",
                source_hash=key, key=key, duration=found.duration,
                width=found.width, height=found.height, **video_fields,
            )
        )  # fmt: skip
    study.write(VIDEOS, videos, domain="d")
    index_frames(study, "d")
    read_text(study, "d")
    return study


def rendered_study(root, recipe, settings="timeline.exact = true", **video_fields):
    root.mkdir(exist_ok=True)
    truth = render_video(root / "clip.mp4", recipe)
    return study_of(root, [root / "clip.mp4"], settings, **video_fields), truth
