"""The tables of joined videos: which clips play in each, and how their questions are worded."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import polars as pl

from reeltext.evaluation.guides import Guides
from reeltext.evaluation.long_videos import LongVideo, planned_long_videos, wording_key
from reeltext.questions.joined import Clip, unique_wording
from reeltext.questions.video_texts import text_loader
from reeltext.study.folder import StudyFolder
from reeltext.study.item_store import ItemStore, Origin, Stored
from reeltext.study.records import JoinedClip, JoinedQuestion, Question
from reeltext.study.tables import JOINED_CLIPS, JOINED_QUESTIONS, QUESTIONS


def join_videos(study: StudyFolder, domain: str) -> pl.DataFrame:
    """Write both tables. They are empty unless `join.minutes` is set."""
    long_videos, joiner = planned_long_videos(study, domain), _Joiner(study, domain)
    wordings = [wording for long in long_videos for wording in joiner.wordings(long)]
    clips = (
        JoinedClip(video_id=clip.video_id, joined_key=long.pixels.key)
        for long in long_videos
        for clip in long.clips
    )
    study.write(JOINED_CLIPS, clips, domain=domain)
    return study.write(JOINED_QUESTIONS, wordings, domain=domain)


class _Joiner:
    """Words each question once for each joined video, and keeps that in the item store."""

    def __init__(self, study: StudyFolder, domain: str) -> None:
        self._store = ItemStore(study, JOINED_QUESTIONS)
        self._text_of = text_loader(study, domain)
        self._pictures_of = Guides(study, domain, joined={}).pictures
        self._questions: dict[str, list[Question]] = defaultdict(list)
        for question in study.read(QUESTIONS, domain=domain):
            self._questions[question.video_id].append(question)

    def wordings(self, long: LongVideo) -> Iterator[JoinedQuestion]:
        stored = {clip.video_id: list(self._store.rows(clip)) for clip in long.clips}
        known = {row.key: row for rows in stored.values() for row in rows}
        questions = [question for name in stored for question in self._questions[name]]
        if new := [each for each in questions if wording_key(each, long) not in known]:
            clips = self._clips(long, new)
            worded = [_worded(question, long, clips) for question in new]
            known |= {row.key: row for row in worded}
            # A clip that could not be read may yet turn out to answer another's question.
            if all(clip.text.samples for clip in clips.values()):
                for video in long.clips:
                    if own := [row for row in worded if row.video_id == video.video_id]:
                        self._store.write(video, Stored([*stored[video.video_id], *own], Origin()))
        return (known[wording_key(question, long)] for question in questions)

    def _clips(self, long: LongVideo, questions: Sequence[Question]) -> dict[str, Clip]:
        """A joined video's clips by id, with pictures indexed only if a question has a scene."""
        has_scene = any(each.scene for each in questions)
        return {
            clip.video_id: Clip(self._text_of(clip), self._pictures_of(clip) if has_scene else None)
            for clip in long.clips
        }


def _worded(question: Question, long: LongVideo, clips: dict[str, Clip]) -> JoinedQuestion:
    others = [clip for name, clip in clips.items() if name != question.video_id]
    unique = unique_wording(question, clips[question.video_id], others)
    _id, joined_key, original = wording_key(question, long)
    return JoinedQuestion(
        id=question.id,
        video_id=question.video_id,
        joined_key=joined_key,
        original=original,
        question=unique.question if unique else None,
        grounding_question=unique.grounding_question if unique else None,
    )
