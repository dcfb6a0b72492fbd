"""The `shots` table, and the picture index that it comes from."""

import polars as pl

from reeltext.progress import progress
from reeltext.questions.inputs import picture_encoder, pictures_of
from reeltext.questions.video_texts import built_videos, screens
from reeltext.study.folder import StudyFolder
from reeltext.study.records import Shot
from reeltext.study.tables import SHOTS


def find_shots(study: StudyFolder, domain: str) -> pl.DataFrame:
    """Write one row for each shot; none where scenes are off."""
    shots = []
    if encoder := picture_encoder(study):
        with progress(f"Indexing the pictures of {domain}", len(built_videos(study, domain))) as on:
            for screen in screens(study, domain):
                if pictures := pictures_of(study, screen, encoder):
                    video_id = screen.video.video_id
                    shots += [Shot(video_id=video_id, start=a, end=b) for a, b in pictures.shots()]
                on(1)
    return study.write(SHOTS, shots, domain=domain)
