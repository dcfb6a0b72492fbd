"""Which cached files a study's videos and models still use. In doubt, all of them."""

from functools import cached_property
from itertools import product
from pathlib import Path

from reeltext.errors import ReeltextError
from reeltext.evaluation.long_videos import planned_long_videos
from reeltext.ingest.timeline import timeline_file
from reeltext.ingest.videos import downloader_of
from reeltext.models.local import weights
from reeltext.models.local.identity import checkpoint_key
from reeltext.models.registry import RegisteredModel
from reeltext.models.spec import LocalSpec
from reeltext.study.folder import StudyFolder
from reeltext.study.manifest import domains, entries_of
from reeltext.study.records import Video
from reeltext.study.sources import is_url
from reeltext.study.tables import VIDEOS
from reeltext.video.download import Download

_DEVICE_TYPES = ("cpu", "openvino", "cuda", "mps", "xpu")
_PRECISIONS = ("float32", "bfloat16", "float16")


class CacheUsers:
    """The videos and models that cached files serve. It downloads nothing and loads no model."""

    def __init__(self, study: StudyFolder) -> None:
        self._study = study
        self.doubts: list[str] = []
        """Why files were taken to be in use that may not be."""

    def use_features(self, file: Path) -> bool:
        return self._towers is None or file.parent.parent.name in self._towers

    def use_frames(self, file: Path) -> bool:
        """Crops count as unused, since their keys name no video. They are quick to make again."""
        return self.use_video(file.parent.parent)

    def use_answers(self, file: Path) -> bool:
        by_model = self._fingerprints is None or file.parent.name in self._fingerprints
        return by_model and self.use_video(file)

    def use_video(self, file: Path) -> bool:
        """Whether a cached file, whose name begins with a video's key, is still in use."""
        return self._video_keys is None or file.stem.partition("-")[0] in self._video_keys

    def use_timeline(self, file: Path) -> bool:
        return self._timelines is None or file in self._timelines

    def use_cut(self, file: Path) -> bool:
        return self._videos is None or file in self._video_files

    def use_download(self, file: Path) -> bool:
        # A playlist's note is its only record of videos that the site has since removed.
        if self._download_folders is None or file.name == "note.json":
            return True
        return file.parent in self._download_folders

    @cached_property
    def _videos(self) -> list[Video] | None:
        entries = entries_of(self._study)
        names = {entry.domain for entry in entries}
        videos = [video for name in names for video in self._study.read(VIDEOS, domain=name)]
        built = {(video.source, video.start, video.end) for video in videos}
        for entry in entries:
            sources = [entry.source]
            if is_url(entry.source):
                sources = [download.url for download in self._downloads[entry.source]]
            if any((source, entry.start, entry.end) not in built for source in sources):
                self._doubt("videos", f"{entry.source} is not built yet")
                return None
        for video in videos:
            # Its drive may only be unplugged.
            if video.status == "missing" or (
                video.usable and not self._study.file_of(video).path.exists()
            ):
                self._doubt("videos", f"{video.source} is missing")
                return None
        return videos

    @cached_property
    def _video_keys(self) -> set[str] | None:
        if self._videos is None:
            return None
        joined = (planned_long_videos(self._study, domain) for domain in domains(self._study))
        long_keys = (long.pixels.key for own in joined for long in own)
        return {"text", *long_keys, *(video.key for video in self._videos)}

    @cached_property
    def _video_files(self) -> set[Path]:
        return {self._study.file_of(video).path for video in self._videos or []}

    @cached_property
    def _timelines(self) -> set[Path] | None:
        if self._videos is None:
            return None
        return {timeline_file(self._study, video) for video in self._videos if video.usable}

    @cached_property
    def _downloads(self) -> dict[str, list[Download]]:
        urls = {entry.source for entry in entries_of(self._study) if is_url(entry.source)}
        downloader = downloader_of(self._study)
        return {url: downloader.fetch(url, offline=True) for url in urls}

    @cached_property
    def _download_folders(self) -> set[Path] | None:
        if self._videos is None:
            return None
        # The only copy of such a video may be here, at another height or under another URL.
        for video in self._videos:
            if video.status in {"gone", "blocked", "retry"}:
                self._doubt("URLs", f"{video.source} could not be fetched")
                return None
        results = (download.result for own in self._downloads.values() for download in own)
        fetched = {result for result in results if isinstance(result, Path)}
        return {file.parent for file in fetched | self._video_files}

    @cached_property
    def _models(self) -> list[RegisteredModel] | None:
        """Built-in ones count too, since a setting may name one that is not registered."""
        registry, found = self._study.registry, []
        registered = registry.registered()
        for name in registry.known():
            try:
                entry = registry.find(name)
                if not isinstance(entry.spec, LocalSpec) or weights.is_here(*_weights_of(entry)):
                    found.append(entry)
                elif name in registered:
                    raise ReeltextError("its weights are not here")
            except ReeltextError as error:
                self._doubt("models", f"{name} cannot be opened ({str(error).rstrip('.')})")
                return None
        return found

    @cached_property
    def _fingerprints(self) -> set[str] | None:
        return None if self._models is None else {entry.fingerprint() for entry in self._models}

    @cached_property
    def _towers(self) -> set[str] | None:
        """The keys of the vision towers in use, on any hardware, as machines may share a study."""
        if self._models is None:
            return None
        local = {_weights_of(entry) for entry in self._models if isinstance(entry.spec, LocalSpec)}
        files = [
            checkpoint_key(weights.locate(*each), self._study.cache / "hashes") for each in local
        ]
        return {weights.tower_key(*key) for key in product(files, _DEVICE_TYPES, _PRECISIONS)}

    def _doubt(self, users: str, cause: str) -> None:
        self.doubts.append(f"Files of earlier {users} count as in use, since {cause}.")


def _weights_of(entry: RegisteredModel) -> tuple[str, str | None]:
    source, spec = entry.local()
    return source, spec.revision
