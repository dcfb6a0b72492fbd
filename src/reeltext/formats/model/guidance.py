"""Chooses a published fine-tune's frames by their text, as they were chosen in its training."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import tomli_w

from reeltext.errors import ReeltextError
from reeltext.evaluation.guides import Guides
from reeltext.files import write_text
from reeltext.ingest.timeline import timeline_of
from reeltext.ingest.videos import lone_video
from reeltext.models.card import Reading
from reeltext.models.spec import Guidance
from reeltext.retrieval.fused import FusedGuide
from reeltext.study.folder import StudyFolder


class FileGuides:
    """Guides for video files that are in no study. Each is read once, into a temporary study."""

    def __init__(self, reading: Reading) -> None:
        self._folder = TemporaryDirectory(prefix="reeltext-")
        root = Path(self._folder.name)
        settings = {
            "timeline": reading.model_dump(exclude={"picture_encoder"}),
            "questions": reading.model_dump(include={"picture_encoder"}, exclude_none=True),
        }
        write_text(root / "study.toml", tomli_w.dumps(settings))
        self._study = StudyFolder(root)
        self._guides = Guides(self._study, "")

    def of(self, path: Path, guidance: Guidance) -> FusedGuide:
        video = replace(lone_video(self._study, path), build=False)
        if not timeline_of(self._study, video):
            raise ReeltextError(f"{path} could not be read, so no frames can be chosen from it.")
        return self._guides.of(video, guidance)
