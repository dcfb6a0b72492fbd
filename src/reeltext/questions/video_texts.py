"""What the steps that build questions and references share: their inputs and their last step."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from reeltext.questions.grid import OffGrid, on_grid
from reeltext.questions.video_text import VideoText
from reeltext.study.folder import StudyFolder
from reeltext.study.records import Video
from reeltext.study.tables import FRAMES, KEY_FRAMES, TEXT_SPANS
from reeltext.text.span import Sample, Span
from reeltext.video.render import Truth, load_truth


def built_videos(study: StudyFolder, domain: str) -> list[Video]:
    return [video for video in study.usable_videos(domain=domain).values() if video.build]


def screens(study: StudyFolder, domain: str) -> Iterator[VideoText]:
    """One at a time, since a domain's spans take far more memory as objects than as a table."""
    samples = study.frame(FRAMES, domain=domain).partition_by("video_id", as_dict=True)
    spans = study.frame(TEXT_SPANS, domain=domain).partition_by("video_id", as_dict=True)
    for video in built_videos(study, domain):
        key = (video.video_id,)
        yield screen_of(
            study,
            video,
            FRAMES.rows(samples[key]) if key in samples else [],
            TEXT_SPANS.rows(spans[key]) if key in spans else [],
        )


def screen_of(
    study: StudyFolder, video: Video, samples: Sequence[Sample], spans: Sequence[Span]
) -> VideoText:
    reader, off_grid = reader_name(study, video), OffGrid()
    if reader and study.settings.builder >= 3:
        spans, off_grid = on_grid(spans, samples, video.duration)
    return VideoText(video, study.file_of(video), samples, spans, reader, off_grid)


def reader_name(study: StudyFolder, video: Video) -> str | None:
    """The OCR engine that reads a video; None where its exact text is known."""
    timeline = study.settings.timeline
    return None if timeline.exact and truth_of(study, video) else timeline.engine


def truth_of(study: StudyFolder, video: Video) -> Truth | None:
    """A cut has none, since its times are not its source's."""
    is_whole = video.start is None and video.end is None
    return load_truth(study.file_of(video).path, video.source_hash) if is_whole else None


def key_times(study: StudyFolder, domain: str) -> dict[str, list[float]]:
    """Each video's key frames in order; an empty list for any other."""
    times = defaultdict(list)
    for frame in study.read(KEY_FRAMES, domain=domain):
        times[frame.video_id].append(frame.time)
    return times
