"""VideoDB's OCR benchmark: `<video id>_ground_truth.json` files, and their categories."""

import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from reeltext.errors import ReeltextError
from reeltext.formats.importers.transcriptions import frame_reference
from reeltext.formats.reading import Imported, Reading, by_line, json_rows
from reeltext.study.manifest import is_video_id
from reeltext.study.sheets import SheetRow, read_rows
from reeltext.study.sources import files_under
from reeltext.study.user_tables.cells import BadCell

COLLECTION = "c-c0a2c223-e377-4625-94bf-910501c2a31c"


def read(path: Path) -> Reading:
    """Read one ground truth file, or a folder with them at any depth."""
    files = files_under(path, "*_ground_truth.json") if path.is_dir() else [path]
    if not files:
        raise ReeltextError(f"{path} holds no *_ground_truth.json. Name the folder that does.")
    key = os.environ.get("VIDEO_DB_API_KEY")
    reading = Reading(dataset="videodb", address_of=_service(key) if key else None)
    tables = [folder / "categories.csv" for folder in (files[0].parent, path)]
    table = next(filter(Path.is_file, tables), None)
    if table is None:
        reading.notes.append("There is no categories.csv (video_id, category), so no categories.")
    listed = read_rows(table, ["video_id", "category"]) if table else []
    about = {row.text("video_id"): row for row in listed}

    def convert(row: SheetRow) -> Imported:
        video = about.get(row.text("video_id"), SheetRow(0, {}))
        reference = frame_reference(
            row,
            video="video_id",
            time="frame_time",
            text="ocr_text",
            category=video.text("category"),
        )
        return Imported(item=reference, other_video_names=(video.text("name"),), split="test")

    reading.take((pair for file in files for pair in by_line(file, json_rows(file))), convert)
    return reading


def _service(key: str) -> Callable[[str], str]:
    """A function from a video's id to its stream's URL. It connects when it is first called."""

    @cache
    def collection() -> Any:
        elsewhere = os.environ.get("VIDEO_DB_BASE_URL")
        options = {"base_url": elsewhere} if elsewhere else {}
        return _sdk().connect(api_key=key, **options).get_collection(COLLECTION)

    def address_of(video_id: str) -> str:
        if not is_video_id(video_id):  # It becomes part of an address that the key is sent to.
            raise BadCell(f"{video_id[:60]!r} is not a VideoDB id. Download the file again")
        sdk = _sdk()
        try:
            videos = collection()
        except sdk.VideodbError as error:
            raise ReeltextError(
                f"VideoDB refused or did not answer ({_cause(error, key)}). "
                "Check VIDEO_DB_API_KEY, or name a folder with --videos."
            ) from None
        try:
            return str(videos.get_video(video_id).generate_stream())
        except sdk.VideodbError as error:
            raise BadCell(f"VideoDB has no stream for {video_id} ({_cause(error, key)})") from None

    return address_of


def _sdk() -> Any:
    try:
        import videodb
    except ImportError as error:
        raise ReeltextError(
            "Fetching from VideoDB needs its SDK: pip install 'reeltext[videodb]'."
        ) from error
    return videodb


def _cause(error: Exception, key: str) -> str:
    return " ".join(str(error).replace(key, "…").split())[:200]
