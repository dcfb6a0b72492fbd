"""The videos of a study that show text which no recogniser could read."""

from reeltext.study.folder import StudyFolder
from reeltext.study.tables import FRAMES
from reeltext.text.unread import warning


def unread_warnings(study: StudyFolder, domain: str | None = None) -> dict[str, str]:
    """For each such video's id, a sentence that names it and the setting. Nothing is decoded."""
    frames = study.frame(FRAMES, **({"domain": domain} if domain else {}))
    first = frames.filter("unread").sort("video_id", "time").unique("video_id", keep="first")
    return {
        video: warning(video, time, "`timeline.languages` in study.toml")
        for video, time in sorted(first.select("video_id", "time").iter_rows())
    }
