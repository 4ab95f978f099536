"""Parquet, whose rows are read as records."""

import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from uuid import UUID

import arro3.io
from arro3.core import Array, DataType, RecordBatch

from games.tables.cells import Table, as_text
from games.tables.errors import SourceError
from games.tables.limits import check_shape, check_text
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
    rows = size = 0
    for batch in batches():
        if len(set(batch.column_names)) < batch.num_columns:
            raise SourceError(f"Two columns of {path.name} have the same name. Rename one.")
        rows, size = rows + batch.num_rows, size + sum(map(_size, batch.columns))
        check_shape(path.name, rows, batch.num_columns)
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


def _size(column: Array) -> int:
    if DataType.is_dictionary(column.type) and (values := column.type.value_type):
        return column.cast(values).nbytes
    return column.nbytes


def _values(title: str, name: str, column: Array) -> list[Any]:
    with _explaining(f"the column {name!r} of {title}"):
        if DataType.is_interval(column.type):  # The library has no Python value for it.
            column = column.cast(DataType.string())
        convert = _converter(column.type)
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
        return lambda value: value
    inner = _converter(kind.value_type)
    if DataType.is_dictionary(kind):
        return inner
    return lambda values: [None if value is None else inner(value) for value in values]


def _shortest(value: float, code: str) -> float:
    """The number with the fewest digits that is stored as this one: 45.46, not 45.459999."""
    stored = struct.pack(code, value)
    for digits in range(6 if code == "f" else 3, 10):
        with suppress(OverflowError):
            if struct.pack(code, short := float(f"{value:.{digits}g}")) == stored:
                return short
    return value
