"""The `key_frames`, `draft_questions` and `questions` tables, and their funnels."""

import polars as pl

from reeltext.asking.request import Ask
from reeltext.questions.inputs import context_of, picture_encoder
from reeltext.questions.key_frames import choose_key_frames
from reeltext.questions.video_texts import key_times, screens
from reeltext.questions.writing import write_questions
from reeltext.review.decisions import write_reviewed
from reeltext.study.folder import StudyFolder
from reeltext.study.records import KeyFrame
from reeltext.study.tables import (
    DRAFT_QUESTIONS,
    FRAME_FUNNEL,
    KEY_FRAMES,
    QUESTION_FUNNEL,
    QUESTIONS,
)


def select_key_frames(study: StudyFolder, domain: str, ask: Ask) -> pl.DataFrame:
    """Write one row for each frame that questions may be written from."""
    frames, funnel = [], []
    for screen in screens(study, domain):
        times, counts = choose_key_frames(screen, study.settings, ask)
        frames += [KeyFrame(video_id=screen.video.video_id, time=time) for time in times]
        funnel += counts
    study.write(FRAME_FUNNEL, funnel, domain=domain)
    return study.write(KEY_FRAMES, frames, domain=domain)


def draft_questions(study: StudyFolder, domain: str, ask: Ask) -> pl.DataFrame:
    """Write one row for each generated question that passes the gates."""
    times, encoder = key_times(study, domain), picture_encoder(study)
    drafts, funnel = [], []
    for screen in screens(study, domain):
        context = context_of(study, screen, times[screen.video.video_id], ask, encoder)
        questions, counts = write_questions(context)
        drafts += questions
        funnel += counts
    study.write(QUESTION_FUNNEL, funnel, domain=domain)
    return study.write(DRAFT_QUESTIONS, drafts, domain=domain)


def finish_questions(study: StudyFolder, domain: str) -> pl.DataFrame:
    """Write one row for each question of the benchmark: drafts and imports, as reviewed."""
    drafts = study.read(DRAFT_QUESTIONS, domain=domain)
    return write_reviewed(study, domain, QUESTIONS, drafts)
