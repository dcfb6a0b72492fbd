"""The `shots` table."""

import polars as pl

from reeltext.questions.shots import shots_of
from reeltext.questions.video_texts import video_texts
from reeltext.study.folder import StudyFolder
from reeltext.study.records import Shot
from reeltext.study.tables import SHOTS


def find_shots(study: StudyFolder, domain: str) -> pl.DataFrame:
    """Write one row for each stretch between two cuts."""
    shots = (
        Shot(video_id=text.video.video_id, start=start, end=end)
        for text in video_texts(study, domain)
        for start, end in shots_of(text.samples, text.video.duration)
    )
    return study.write(SHOTS, shots, domain=domain)
