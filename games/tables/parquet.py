"""Parquet, whose rows are read as records."""

import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import Any
from uuid import UUID

import arro3.io
from arro3.core import Array, DataType, RecordBatch, list_flatten, struct_field

from games.tables.cells import Table, as_text
from games.tables.errors import SourceError
from games.tables.limits import check_cells, check_shape, check_text
from games.tables.records import Records, read_records

Converter = Callable[[Any], Any]


def read_parquet(path: Path) -> Table:
    def batches() -> Iterator[RecordBatch]:
        with _explaining(f"{path.name} as Parquet"), path.open("rb") as file:
            yield from arro3.io.read_parquet(file)

    def records() -> Records:
        number = 0
        for batch in batches():
            names = batch.column_names
            columns = [_values(path.name, *pair) for pair in zip(names, batch.columns, strict=True)]
            for values in zip(*columns, strict=True):
                number += 1
                yield number, dict(zip(names, values, strict=True))

    # A few bytes can stand for any number of rows, so they are measured before Python sees them.
    rows = cells = size = 0
    for batch in batches():
        if len(set(batch.column_names)) < batch.num_columns:
            raise SourceError(f"Two columns of {path.name} have the same name. Rename one.")
        rows += batch.num_rows
        with _explaining(f"{path.name} as Parquet"):
            for values in chain.from_iterable(map(_leaves, batch.columns)):
                cells, size = cells + len(values), size + values.nbytes
        check_shape(path.name, rows, batch.num_columns)
        check_cells(path.name, cells)
        check_text(path.name, size)
    if not rows:
        raise SourceError(f"{path.name} is empty.")
    return read_records(path.name, records, unit="row")


@contextmanager
def _explaining(what: str) -> Iterator[None]:
    try:
        yield
    except (KeyboardInterrupt, GeneratorExit, MemoryError):
        raise
    except BaseException as error:  # The library's panic is no Exception.
        raise SourceError(f"Cannot read {what}: {error}.") from None


def _leaves(column: Array) -> Iterator[Array]:
    """The plain values that a column unpacks to."""
    kind = column.type
    if DataType.is_dictionary(kind) and kind.value_type:
        yield column.cast(kind.value_type)
    elif DataType.is_struct(kind):
        for index in range(kind.num_fields):
            yield from _leaves(struct_field(column, index))
    elif kind.value_type:
        yield from _leaves(list_flatten(column))
    else:
        yield column


def _values(title: str, name: str, column: Array) -> list[Any]:
    with _explaining(f"the column {name!r} of {title}"):
        if DataType.is_interval(column.type):  # The library has no Python value for it.
            column = column.cast(DataType.string())
        if (convert := _converter(column.type)) is _unchanged:
            return list(column.to_pylist())
        return [None if value is None else convert(value) for value in column.to_pylist()]


def _converter(kind: DataType) -> Converter:
    """What turns a value of this type, as the library gives it, into the value that was meant."""
    if DataType.is_float32(kind) or DataType.is_float16(kind):
        return lambda value: _shortest(value, "f" if kind.bit_width == 32 else "e")
    if kind == DataType.binary(16):  # Many writers do not mark their UUIDs as such.
        return lambda value: str(UUID(bytes=value))
    if DataType.is_map(kind):
        return lambda pairs: {as_text(key): value for key, value in pairs}
    if DataType.is_struct(kind):
        fields = {field.name: _converter(field.type) for field in kind.fields}
        return lambda record: {k: v if v is None else fields[k](v) for k, v in record.items()}
    if kind.value_type is None:
        return _unchanged
    inner = _converter(kind.value_type)
    if DataType.is_dictionary(kind):
        return inner
    return lambda values: [None if value is None else inner(value) for value in values]


def _unchanged(value: Any) -> Any:
    return value


def _shortest(value: float, code: str) -> float:
    """The number with the fewest digits that is stored as this one: 45.46, not 45.459999."""
    stored = struct.pack(code, value)
    for digits in range(6 if code == "f" else 3, 10):
        with suppress(OverflowError):
            if struct.pack(code, short := float(f"{value:.{digits}g}")) == stored:
                return short
    return value
