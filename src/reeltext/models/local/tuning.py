"""What a fine-tune adds to a model. Importing it does not import torch."""

from dataclasses import asdict, dataclass
from pathlib import Path

from reeltext.files import content_key, file_hash
from reeltext.method.files import CONFIG, WEIGHTS
from reeltext.method.scheme import Scheme


@dataclass(frozen=True)
class Tuning:
    """An adapter's folder and position scheme, and the weights that it was tuned from."""

    folder: Path
    scheme: Scheme
    base_weights: str
    """The key of the weights that it was tuned from, as `weights_key` gives it."""

    def key(self, memo: Path) -> str:
        """Changes with whatever changes the answers, also when retrained at the same path."""
        files = [file_hash(self.folder / name, memo) for name in (CONFIG, WEIGHTS)]
        return content_key(files, asdict(self.scheme))
