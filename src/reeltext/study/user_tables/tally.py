"""Holds a user's table to the limits on its size."""

from dataclasses import dataclass
from pathlib import Path

from reeltext import limits
from reeltext.errors import ReeltextError


@dataclass
class Tally:
    """What a table holds, or several that share the limits. Raises as soon as one is passed."""

    path: Path
    rows: int = 0
    values: int = 0
    size: int = 0
    most_rows: int | None = None
    """A limit of its own, in place of that on any table."""

    def add(self, *, rows: int = 0, values: int = 0, size: int = 0, columns: int = 0) -> None:
        self.rows, self.values, self.size = self.rows + rows, self.values + values, self.size + size
        if columns > limits.TABLE_COLUMNS:
            raise self._over(f"{limits.TABLE_COLUMNS:,} columns")
        if self.rows > (most := min(self.most_rows or limits.TABLE_ROWS, limits.TABLE_ROWS)):
            raise self._over(f"{most:,} rows")
        if self.values > limits.TABLE_VALUES:
            raise self._over(f"{limits.TABLE_VALUES:,} values")
        if self.size > limits.TABLE_BYTES:
            raise self._over(f"{limits.TABLE_BYTES >> 20} MiB")

    def _over(self, amount: str) -> ReeltextError:
        return ReeltextError(f"{self.path} is over the limit of {amount}. Split it.")


def read_bytes(path: Path) -> bytes:
    tally, pieces = Tally(path), []
    try:
        Tally(path).add(size=path.stat().st_size)
        with path.open("rb") as file:
            # A pipe or a device states no size.
            while piece := file.read(1 << 20):
                tally.add(size=len(piece))
                pieces.append(piece)
    except OSError as error:
        raise ReeltextError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    return b"".join(pieces)
