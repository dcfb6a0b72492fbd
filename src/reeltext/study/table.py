"""What a table is, and what a table of items adds to that."""

import types
import typing
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, Literal, TypeVar

import polars as pl
from pydantic import TypeAdapter

Row = TypeVar("Row")

_SCALARS: dict[type, pl.DataType] = {
    str: pl.String(),
    int: pl.Int64(),
    float: pl.Float64(),
    bool: pl.Boolean(),
}


def _column_type(annotation: Any) -> pl.DataType:
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is Literal:
        return pl.String()
    if origin in {types.UnionType, typing.Union}:
        return _column_type(arguments[0])
    if origin is tuple:
        return pl.List(_column_type(arguments[0]))
    return _SCALARS[annotation]


@dataclass(frozen=True)
class Table(Generic[Row]):
    """A table whose columns are the fields of a dataclass."""

    name: str
    row: type[Row]
    partitioned_by: tuple[str, ...] = ("domain",)

    @cached_property
    def schema(self) -> pl.Schema:
        fields = typing.get_type_hints(self.row)
        return pl.Schema({name: _column_type(kind) for name, kind in fields.items()})

    @cached_property
    def adapter(self) -> TypeAdapter[Row]:
        return TypeAdapter(self.row)

    def frame(self, rows: Iterable[Row]) -> pl.DataFrame:
        listed = list(rows)
        columns = {name: [getattr(row, name) for row in listed] for name in self.schema}
        return pl.DataFrame(columns, schema=self.schema)

    def with_defaults(self, frame: pl.DataFrame) -> pl.DataFrame:
        """A file written before a column was added gets that column's default."""
        return frame.with_columns(
            pl.lit(getattr(self.row, name), kind).alias(name)
            for name, kind in self.schema.items()
            if name not in frame.columns and hasattr(self.row, name)
        )

    def rows(self, frame: pl.DataFrame) -> list[Row]:
        stored = frame.select(name for name in self.schema if name in frame.columns)
        return [self.adapter.validate_python(row) for row in stored.iter_rows(named=True)]


@dataclass(frozen=True)
class Field:
    """A column of an item that a reviewer may change."""

    name: str
    label: str
    kind: Literal["text", "texts", "time", "times", "tags"]
    required: bool = True
    blank: str | None = None
    """What an optional field holds when it is left empty."""


@dataclass(frozen=True, kw_only=True)
class ItemType(Table[Row]):
    """A table of items, which are imported, reviewed, exported and put to models."""

    title: str
    fields: tuple[Field, ...]
    truth: str
    """The field that models are scored against."""
    problem: Callable[[Mapping[str, Any]], str | None] = lambda item: None
    """What is wrong between the fields of an item that a reviewer wrote, and how to mend it."""
