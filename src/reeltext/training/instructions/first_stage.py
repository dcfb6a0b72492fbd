"""The instruction sets of the first stage: VideoTextCap, VideoTextQA and VideoTime."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import TypeVar

import polars as pl

from reeltext.asking.request import Ask
from reeltext.progress import say
from reeltext.questions.video_text import VideoText
from reeltext.questions.video_texts import screens
from reeltext.review.decisions import write_reviewed
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import domains
from reeltext.study.records import Item, Video
from reeltext.study.tables import CLIP_CAPTIONS, MOMENTS, QUESTIONS
from reeltext.training.instructions.captions import caption_example, caption_video
from reeltext.training.instructions.example import SETS, Example
from reeltext.training.instructions.joining import Piece, deal, joined_examples, pieces_of
from reeltext.training.instructions.moments import moment_examples, timeline_examples

ItemT = TypeVar("ItemT", bound=Item)


def build_video_text_cap(study: StudyFolder, ask: Ask) -> pl.DataFrame:
    """Write `clip_captions` as reviewers left them, and a dialogue for each sound one."""
    examples, held = [], 0
    for domain in domains(study):
        drafts = [
            caption
            for screen in _training_screens(study, domain)
            for caption in caption_video(screen, study.settings, ask)
        ]
        captions = CLIP_CAPTIONS.rows(write_reviewed(study, domain, CLIP_CAPTIONS, drafts))
        for video, own in _in_training(captions, study.usable_videos(domain=domain)).items():
            sound = [caption for caption in own if not caption.doubt]
            held += len(own) - len(sound)
            file = study.file_of(video)
            examples += [caption_example(each, video, file, study.settings) for each in sound]
    if held:
        say(f"{held} doubtful captions stay out of training until `reeltext review` passes them.")
    return study.write(SETS["video_text_cap"], examples)


def build_video_text_qa(study: StudyFolder) -> pl.DataFrame:
    """Write the training questions, imported or the study's own, on joined clips."""
    pieces = [piece for domain in domains(study) for piece in _pieces(study, domain)]
    groups = deal(pieces, study.settings.seed)
    examples = (example for group in groups for example in joined_examples(group, study.settings))
    return study.write(SETS["video_text_qa"], examples)


def build_video_time(study: StudyFolder) -> pl.DataFrame:
    """Write localization questions: on imported moments, and on the lines of the timeline."""
    examples: list[Example] = []
    for video, moments in _in_training(study.imported(MOMENTS), study.usable_videos()).items():
        examples += moment_examples(moments, video, study.file_of(video), study.settings)
    for domain in domains(study):
        for screen in _training_screens(study, domain):
            examples += timeline_examples(screen, study.settings)
    return study.write(SETS["video_time"], examples)


def _pieces(study: StudyFolder, domain: str) -> Iterator[Piece]:
    questions = study.read(QUESTIONS, domain=domain)
    asked = _in_training(questions, study.usable_videos(domain=domain))
    for screen in _training_screens(study, domain):
        own = asked.pop(screen.video, [])
        yield from pieces_of(domain, screen.video, screen.file, own, screen.spans)
    for unread, own in asked.items():
        yield from pieces_of(domain, unread, study.file_of(unread), own, ())


def _training_screens(study: StudyFolder, domain: str) -> Iterator[VideoText]:
    return (screen for screen in screens(study, domain) if screen.video.split == "train")


def _in_training(items: Iterable[ItemT], videos: Mapping[str, Video]) -> dict[Video, list[ItemT]]:
    by_video = defaultdict(list)
    for item in items:
        if (video := videos.get(item.video_id)) and video.split == "train":
            by_video[video].append(item)
    return by_video
