"""People's own answers to a study's questions: one append-only log for each person."""

import dataclasses
import time
from dataclasses import dataclass, field
from pathlib import Path

from reeltext.files import append_record, read_records
from reeltext.review.decisions import log_of
from reeltext.study.folder import StudyFolder


@dataclass(frozen=True, kw_only=True)
class HumanAnswer:
    """What one person replied to one question, without having seen its answer."""

    at: float = field(default_factory=time.time)
    person: str
    task: str
    question_key: str
    """A hash of the video and the question's words. The answer counts while both are unchanged."""
    video_key: str
    prompt: str
    """The question as the page showed it."""
    reply: str
    """Empty where the person could not tell, which scores as wrong."""
    seconds: float = 0.0
    """How long the question was on show."""


def answer_logs(study: StudyFolder) -> list[Path]:
    return sorted((study.reviews / "answers").glob("[!.]*.jsonl"))


def record_answer(study: StudyFolder, answer: HumanAnswer) -> None:
    log = study.reviews / "answers" / log_of(study, answer.person).name
    append_record(log, dataclasses.asdict(answer))


def read_answers(study: StudyFolder) -> list[HumanAnswer]:
    """Everyone's answers, oldest first."""
    answers = (HumanAnswer(**record) for log in answer_logs(study) for record in read_records(log))
    return sorted(answers, key=lambda answer: answer.at)
