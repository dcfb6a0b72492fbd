"""The instruction sets of the first stage: VideoTextCap, VideoTextQA and VideoTime."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import TypeVar

import polars as pl

from reeltext.asking.request import Ask
from reeltext.progress import say
from reeltext.questions.video_text import VideoText
from reeltext.questions.video_texts import built_videos, text_loader
from reeltext.review.decisions import write_reviewed
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import domains
from reeltext.study.privacy import is_personal
from reeltext.study.records import Item, Split, Video
from reeltext.study.tables import CLIP_CAPTIONS, MOMENTS, QUESTIONS
from reeltext.training.instructions.captions import caption_example, caption_video
from reeltext.training.instructions.example import SETS, Example
from reeltext.training.instructions.joining import Piece, deal, joined_examples, pieces_of
from reeltext.training.instructions.moments import moment_examples
from reeltext.training.instructions.timeline_turns import timeline_examples

ItemT = TypeVar("ItemT", bound=Item)


def build_video_text_cap(study: StudyFolder, ask: Ask) -> pl.DataFrame:
    """Write `clip_captions` as reviewers left them, and a dialogue for each sound one."""
    examples, held = [], 0
    for domain in domains(study):
        drafts = [
            caption
            for text in texts_in(study, "train", domain)
            for caption in caption_video(text, study.settings, ask)
        ]
        captions = CLIP_CAPTIONS.rows(write_reviewed(study, domain, CLIP_CAPTIONS, drafts))
        for video, own in _in_training(captions, study.usable_videos(domain=domain)).items():
            sound = [caption for caption in own if not caption.doubt]
            held += len(own) - len(sound)
            file = study.file_of(video)
            examples += [
                caption_example(each, video, file, study.settings)
                for each in sound
                if not is_personal(each)
            ]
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
    for text in texts_in(study, "train"):
        examples += timeline_examples(text, study.settings)
    return study.write(SETS["video_time"], examples)


def _pieces(study: StudyFolder, domain: str) -> Iterator[Piece]:
    questions = study.read(QUESTIONS, domain=domain)
    asked = _in_training(questions, study.usable_videos(domain=domain))
    for text in texts_in(study, "train", domain):
        own = asked.pop(text.video, [])
        yield from pieces_of(domain, text.video, text.file, own, text.spans)
    for unread, own in asked.items():
        yield from pieces_of(domain, unread, study.file_of(unread), own, ())


def texts_in(study: StudyFolder, split: Split, domain: str | None = None) -> Iterator[VideoText]:
    """The text of each video of a split that was read, in one domain or in all."""
    for name in [domain] if domain else domains(study):
        load = text_loader(study, name)
        yield from (load(video) for video in built_videos(study, name) if video.split == split)


def _in_training(items: Iterable[ItemT], videos: Mapping[str, Video]) -> dict[Video, list[ItemT]]:
    by_video = defaultdict(list)
    for item in items:
        if (video := videos.get(item.video_id)) and video.split == "train":
            by_video[video].append(item)
    return by_video
