"""The most that reeltext takes. Each is set above what users bring; docs/limits.md states them."""

import re
import tomllib
from typing import Any

VIDEO_SECONDS = 24 * 3600
FRAME_SIDE = 8192
STILL_PIXELS = 128_000_000
STALL_SECONDS = 60

DOWNLOAD_BYTES = 32 << 30
PAGE_BYTES = 64 << 20
PLAYLIST_VIDEOS = 10_000
PLAYLIST_DEPTH = 2

MANIFEST_ROWS = 200_000
DOMAINS = 1000
FOLDER_DEPTH = 64

TABLE_BYTES = 512 << 20
TABLE_ROWS = 2_000_000
TABLE_COLUMNS = 1000
TABLE_VALUES = 30_000_000
NESTING = 64
TOML_BYTES = 1 << 20
CARD_BYTES = 64 << 20
PROTOCOL_NUMBER = 100_000

TEXT_CHARACTERS = 50_000
ANSWERS = 1000
REPLY_CHARACTERS = 200_000
RESPONSE_BYTES = 16 << 20
REQUEST_TOKENS = 100_000_000

TOO_LONG = f"it is longer than the limit of {VIDEO_SECONDS // 3600} hours"
TOO_DEEP = f"it is nested deeper than the limit of {NESTING} levels"
_KEY = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
_LONG_DOTTED_KEY = re.compile(rf"(?m)(?:^|[\[{{,])[ \t]*+(?:{_KEY}[ \t]*+\.[ \t]*+){{{NESTING}}}")


def check_nesting(value: object) -> None:
    """Raises ValueError for lists and dicts that lie too deep in one another."""
    level = [value]
    for _ in range(NESTING + 1):
        holders = [one for one in level if isinstance(one, list | dict)]
        if not holders:
            return
        level = [x for one in holders for x in (one.values() if isinstance(one, dict) else one)]
    raise ValueError(TOO_DEEP)


def load_toml(data: bytes) -> dict[str, Any]:
    """Raises ValueError for what is not TOML in UTF-8, or is past a limit."""
    if len(data) > TOML_BYTES:
        raise ValueError(f"it is over the limit of {TOML_BYTES >> 20} MiB")
    text = data.decode("utf-8-sig")
    # The parser's memory grows with the square of a key's parts, so these are counted first.
    if _LONG_DOTTED_KEY.search(text):
        raise ValueError(TOO_DEEP)
    try:
        table = tomllib.loads(text)
    except RecursionError:
        raise ValueError(TOO_DEEP) from None
    check_nesting(table)
    return table
