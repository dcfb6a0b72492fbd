"""What the UI shows of a table that was just written."""

from typing import Any

import dagster as dg
import polars as pl

_PREVIEW_ROWS = 10
_CELL_LENGTH = 120
_LEADING = (
    "question",
    "answers",
    "reply",
    "reference",
    "text",
    "source",
    "status",
    "cause",
    "detail",
)
"""The columns that people look for. The UI shows only a table's first few without scrolling."""


def preview(table: pl.DataFrame | None) -> dict[str, Any]:
    """A table's size, its columns and its first rows, as an asset's metadata."""
    if table is None:
        return {}
    leading = [name for name in _LEADING if name in table.columns]
    return {
        "preview": as_table(table.head(_PREVIEW_ROWS).select(*leading, pl.exclude(leading))),
        "dagster/partition_row_count": table.height,
        "dagster/column_schema": _schema(table),
    }


def as_table(table: pl.DataFrame) -> dg.TableMetadataValue:
    """A frame as a table for the UI. Markdown would interpret text from videos and models."""
    records = [
        dg.TableRecord({name: _cell(value) for name, value in row.items()})
        for row in table.iter_rows(named=True)
    ]
    return dg.MetadataValue.table(records, _schema(table))


def _schema(table: pl.DataFrame) -> dg.TableSchema:
    return dg.TableSchema([dg.TableColumn(name, str(kind)) for name, kind in table.schema.items()])


def _cell(value: object) -> str | int | float | None:
    return value if value is None or isinstance(value, int | float) else str(value)[:_CELL_LENGTH]
