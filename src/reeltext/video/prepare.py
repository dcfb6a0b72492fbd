"""A file, or a cut of it, made ready to decode. Probes and cuts are kept by content."""

from dataclasses import asdict, replace
from pathlib import Path

from pydantic import TypeAdapter

from reeltext.files import content_key, file_hash, read_cached, write_cached
from reeltext.progress import say
from reeltext.video import supervised
from reeltext.video.facts import STILL_SECONDS, Probe, UnreadableVideo
from reeltext.video.faults import noting_faults

# Raise one when the same file would give another result.
_PROBE_VERSION, _CUT_VERSION = 3, 1
_PROBE = TypeAdapter(Probe)


def prepare(
    source: Path,
    source_hash: str,
    start: float | None,
    end: float | None,
    cache: Path,
) -> tuple[Path, Probe]:
    """The file to decode, and its probe. An `end` past the video's own is that end.

    Raises UnreadableVideo, or ReeltextError if ffmpeg is needed and is missing or fails.
    """
    whole = _probe_once(source, source_hash, cache)
    start = start or 0.0
    stop = whole.duration if end is None else min(end, whole.duration)
    if start >= stop:
        raise UnreadableVideo(
            source, f"the cut starts at {start:g} s, but the video ends at {whole.duration:g} s"
        )
    if (start, stop) == (0.0, whole.duration) or whole.duration == STILL_SECONDS:
        return source, whole
    canvas = (whole.width, whole.height) if whole.first_size else None
    key = content_key(_CUT_VERSION, source_hash, start, stop, *(canvas or ()))
    clip = cache / "cuts" / f"{key}.mp4"
    # A probe is kept under its file's hash, so a cut that has been damaged since has none.
    if not clip.exists() or not probe_file(cache, file_hash(clip, cache / "hashes")).exists():
        from reeltext.video.cut import cut

        with noting_faults(cache, key, source):
            say(f"Cutting {source.name} from {start:g} s to {stop:g} s")
            cut(source, start, stop, clip, canvas)
    found = _probe_once(clip, file_hash(clip, cache / "hashes"), cache)
    return clip, replace(found, damage=whole.damage if stop == whole.duration else "")


def probe_file(cache: Path, content_hash: str) -> Path:
    return cache / "probes" / f"{content_key(_PROBE_VERSION, content_hash)}.json"


def _probe_once(file: Path, content_hash: str, cache: Path) -> Probe:
    note = probe_file(cache, content_hash)
    if known := read_cached(note):
        return _PROBE.validate_python(known)
    with noting_faults(cache, content_hash, file):
        found = supervised.probe(file)
    write_cached(note, asdict(found))
    return found
