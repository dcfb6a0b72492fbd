"""Finding the video that an imported row names."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from reeltext.errors import ReeltextError
from reeltext.formats.reading import Reading
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import ManifestRow, entries_of
from reeltext.study.sources import files_under, is_url, locate, media_under
from reeltext.study.tables import VIDEOS
from reeltext.study.user_tables.cells import BadCell


class VideoFinder:
    """Resolves a row's name for its video or still image to a row for the manifest."""

    def __init__(
        self, study: StudyFolder, reading: Reading, beside: Path, folder: Path | None
    ) -> None:
        """`beside` is the folder of the imported file, and `folder` the one given as --videos."""
        if folder is not None and not folder.is_dir():
            raise ReeltextError(f"{folder} is not a folder. Give --videos the folder of videos.")
        self._reading, self._beside, self._folder = reading, beside, folder
        files, stills = media_under(locate(str(folder), Path.cwd())) if folder else ([], [])
        if folder and reading.dataset == "didemo":  # Some of its files end in a bare dot.
            files += files_under(locate(str(folder), Path.cwd()), "*.")
        # A name with no extension means the video, and not a thumbnail beside it.
        self._in_folder = _by_name(ManifestRow(source=str(file)) for file in stills)
        self._in_folder |= _by_name(ManifestRow(source=str(file)) for file in files)
        listed = entries_of(study)
        self._in_study = _by_name(listed)
        self._by_id = {
            video.video_id: ManifestRow(source=video.source, start=video.start, end=video.end)
            for video in study.read(VIDEOS)
        } | {entry.id: entry for entry in listed if entry.id}

    def find(self, name: str, other_names: Iterable[str] = ()) -> ManifestRow:
        """Raises BadCell if no video, or more than one, fits."""
        # A public set's short names, such as `11`, must not pick up the study's unrelated files.
        own = self._reading.dataset is None
        if own and name in self._by_id:
            return self._by_id[name]
        if own and is_url(name):
            return ManifestRow(source=name)
        is_path = "/" in name
        if (own or is_path) and "\0" not in name:
            for base in filter(None, (self._folder, self._beside if own else None)):
                if (file := locate(name, base)).is_file():
                    return ManifestRow(source=str(file))
        for index in (self._in_folder, self._in_study) if own else (self._in_folder,):
            for spelling in (name, *other_names, *(() if own or is_path else (Path(name).stem,))):
                if matches := index.get(spelling):
                    return _only(name, matches)
        if self._reading.address_of is not None:
            return self._by_id.get(name) or ManifestRow(
                source=self._reading.address_of(name), id=name
            )
        if self._folder is None:
            raise BadCell(f"the video {name!r} was not found. Name its folder with --videos")
        raise BadCell(f"the video {name!r} is not in {self._folder}. Put it there")


def _by_name(entries: Iterable[ManifestRow]) -> dict[str, list[ManifestRow]]:
    """The entries by their file's name, both with and without its extension."""
    index = defaultdict(list)
    for entry in entries:
        file = Path(unicodedata.normalize("NFC", entry.source))
        for name in {file.name, file.stem}:
            index[name].append(entry)
    return index


def _only(name: str, matches: list[ManifestRow]) -> ManifestRow:
    if len({entry.clip for entry in matches}) > 1:
        raise BadCell(
            f"{name!r} could be {matches[0].source} or {matches[-1].source}. "
            "Give its path or id, or a narrower --videos"
        )
    return matches[0]
