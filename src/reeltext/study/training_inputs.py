"""The key by which a fine-tune knows that a user has changed its training examples."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from reeltext.files import content_key, hashes

_FOR_EXAMPLES = (
    "preset",
    "seed",
    "instructions",
    "frames",
    "needle",
    "grounding",
    "tasks",
    "timeline",
)


def training_inputs_key(root: Path, written: Mapping[str, Any]) -> str:
    """A hash of what a user may change in a study's training examples, besides the videos.

    `written` is the content of `study.toml`. These hashes are stored, so the recipe must stay.
    """
    patterns = ("reviews/*.jsonl", "imports/*/*.parquet", "items/replaced/*/*.parquet")
    files = sorted(file for pattern in patterns for file in root.glob(pattern))
    return content_key([written.get(name) for name in _FOR_EXAMPLES], hashes(files))
