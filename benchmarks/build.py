"""The cost and the yield of a default build, in a new study."""

import tempfile
from pathlib import Path

from benchmarks.process import run_module
from reeltext.errors import ReeltextError
from reeltext.evaluation.results.quality import assess
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import add_sources
from reeltext.study.tables import QUESTIONS


def measure_build(videos: Path, work: Path | None = None) -> dict[str, object]:
    """Weights that are not yet downloaded count in the time, so run it twice."""
    if work and work.exists():
        raise ReeltextError(f"{work} is there already. Name a new folder with --work.")
    with tempfile.TemporaryDirectory() as scratch:
        study = StudyFolder.create(work or Path(scratch))
        add_sources(study, [str(videos)], None)
        _output, cost = run_module("reeltext", "build", "--study", study.root)
        quality, usable = assess(study), study.usable_videos().values()
        return {
            "videos": len(usable),
            "video_s": round(sum(video.duration for video in usable)),
            **cost,
            "questions": quality.total,
            "videos_with_questions": len(quality.by_video),
            "kinds": quality.by_kind,
            "quoting_the_screen": sum('"' in each.question for each in study.read(QUESTIONS)),
            "solved_by_lookup": quality.solved_by_lookup,
            "doubted": sum(quality.doubts.values()),
            "dynamics": quality.dynamics,
        }
