"""Reads a user's Parquet file. A few kilobytes can expand to terabytes, so it is measured first."""

import io
from pathlib import Path
from typing import Any

import polars as pl

from reeltext import limits
from reeltext.errors import ReeltextError
from reeltext.study.user_tables.tally import Tally, read_bytes


def read_parquet(path: Path, tally: Tally) -> pl.DataFrame:
    """Read a file, counting its rows and bytes in `tally`, which refuses one past the limits."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    data = read_bytes(path)
    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        unpacked = _count_as_stated(file, tally)
        frame = pl.read_parquet(io.BytesIO(data))
    except (pa.ArrowException, pl.exceptions.PolarsError, OSError, UnicodeError) as error:
        raise ReeltextError(f"{path} is not a whole Parquet file. Export it again.") from error
    # Polars has kept one copy of a repeated text, where Python will make one for each row.
    tally.add(size=max(0, sum(map(_text_bytes, frame.get_columns())) - unpacked))
    return frame


def _count_as_stated(file: Any, tally: Tally) -> int:
    """Add the sizes that the file's footer states to `tally`. Returns the bytes added."""
    about, before = file.metadata, tally.size
    groups = [about.row_group(index) for index in range(about.num_row_groups)]
    rows = max(about.num_rows, sum(group.num_rows for group in groups))
    tally.add(rows=rows, columns=about.num_columns)
    for index in range(about.num_columns):
        column = file.schema.column(index)
        if column.path.count(".") > 2 * limits.NESTING:  # A list takes two parts of the path.
            raise ReeltextError(f"Cannot read {tally.path}: {limits.TOO_DEEP}. Flatten it.")
        for number, group in enumerate(groups):
            chunk = group.column(index)
            stored = max(chunk.total_uncompressed_size, chunk.num_values * column.length, 1)
            tally.add(values=chunk.num_values, size=stored)
            if "DELTA_BYTE_ARRAY" in chunk.encodings:
                # Each text may repeat the one before, and no reader keeps those as one.
                rows = max(1, limits.TABLE_BYTES // 8 // stored)
                for batch in file.iter_batches(rows, [number], [column.path], use_threads=False):
                    tally.add(size=batch.nbytes)
    return tally.size - before


def _text_bytes(column: pl.Series) -> int:
    """The bytes of all the texts in a column, counting each repeat."""
    match column.dtype:
        case pl.List() | pl.Array():
            return _text_bytes(column.explode())
        case pl.Struct():
            return sum(map(_text_bytes, column.struct.unnest().get_columns()))
        case pl.Categorical() | pl.Enum():
            counts = column.rename("text").drop_nulls().value_counts().iter_rows()
            return sum(len(text.encode()) * count for text, count in counts)
        case pl.String() | pl.Binary():
            return int(column.cast(pl.Binary).bin.size().cast(pl.Int64).sum())
    return 0
