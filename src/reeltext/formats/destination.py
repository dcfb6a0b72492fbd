"""The folder that an export is written to."""

from collections.abc import Collection
from pathlib import Path

from reeltext.asking.request import View
from reeltext.errors import ReeltextError
from reeltext.files import replacing


def claim_folder(folder: Path, marker: str) -> None:
    """Refuse to write over anything but an earlier export, which holds the file `marker`."""
    if folder.exists() and any(folder.iterdir()) and not (folder / marker).exists():
        raise ReeltextError(f"{folder} holds other files. Name a new or empty folder.")
    # An export that was fetched from elsewhere could lead what is written out of the folder.
    for part in (*folder.glob("*"), *folder.glob("frames/*")):
        if part.is_symlink() and part.is_dir():
            raise ReeltextError(f"{part} is a link to another folder. Name a new or empty folder.")
    folder.mkdir(parents=True, exist_ok=True)


def remove_other_pictures(folder: Path, used: Collection[str]) -> None:
    """Delete an earlier export's frames and clips, which may be of videos that were withdrawn."""
    for file in (*folder.glob("frames/*/*.png"), *folder.glob("clips/*.mp4")):
        if file.relative_to(folder).as_posix() not in used:
            file.unlink()


def save_frames(view: View, folder: Path) -> list[str]:
    """Write a view's frames, and return their paths within `folder`. Equal frames share a file."""
    pixels = view.pixels
    assert pixels is not None
    names = {time: f"frames/{pixels.key}/{view.max_side}-{time:.3f}.png" for time in view.times}
    if missing := [time for time, name in names.items() if not (folder / name).exists()]:
        for time, frame in zip(missing, pixels.frames_at(missing, view.max_side), strict=True):
            with replacing(folder / names[time]) as scratch:
                frame.save(scratch, "PNG", compress_level=1)
    return list(names.values())
