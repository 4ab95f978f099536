"""Opening a table in any format, which its suffix tells."""

import sys
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from threading import Lock
from typing import Any

from games.files.isolation import Stopped, iterate_apart
from games.tables import limits
from games.tables.cells import MAX_BYTES, Row, Table
from games.tables.delimited import read_delimited
from games.tables.errors import SourceError
from games.tables.headers import CHOOSE_HEADER
from games.tables.json_files import read_json
from games.tables.names import fold
from games.tables.parquet import read_parquet
from games.tables.workbooks import read_workbook

WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".ods"}
JSON = {".json", ".jsonl", ".ndjson", ".geojson"}
SUFFIXES = {".csv", ".tsv", ".parquet", *WORKBOOKS, *JSON}  # These surely mean a table.
OTHER_FORMATS = {".zip", ".gz", ".tar", ".7z", ".rar", ".pdf", ".docx", ".numbers", ".jpg", ".png"}
BATCH_ROWS = 1000
ONE_READER = Lock()  # Otherwise uploads at the same moment would each take the memory that one may.


def read_table(
    path: Path,
    expected: Collection[str],
    encoding: str | None = None,
    sheet: str = "",
    header_row: int | None = None,
) -> Table:
    """Open a table. The column names that the caller expects tell its header from a title.

    `header_row` counts from 1, as the user sees it. With 0 there is no header, and the columns are
    "column 1", "column 2" and so on. With None the header is looked for.
    """
    suffix, names = path.suffix.lower(), {fold(name) for name in expected} - {""}
    if suffix in OTHER_FORMATS:
        raise SourceError(f"{path.name} is not a table. Use CSV, XLSX, JSON or Parquet.")
    if sheet and suffix not in WORKBOOKS:
        raise SourceError(f"{path.name} is not a workbook, so it has no sheet {sheet!r}.")
    if not 0 <= (header_row or 0) <= limits.MAX_LINES:
        raise SourceError(f"There is no row {header_row}.", CHOOSE_HEADER)
    try:
        if path.stat().st_size > MAX_BYTES:
            raise SourceError(f"{path.name} is larger than {MAX_BYTES:,} bytes. Split it.")
        if suffix in WORKBOOKS:
            remedy = "Delete stray cells far from the table, or save it as CSV."
            return _read_apart(remedy, read_workbook, path, names, sheet, header_row)
        if suffix == ".parquet":
            return _read_apart("Split it, or save it as CSV.", read_parquet, path)
        if suffix in JSON:
            return _read_apart("Split it, or use JSON Lines.", read_json, path, encoding)
        return read_delimited(path, names, encoding, header_row)
    except OSError as error:
        raise SourceError(f"Cannot read {path.name}: {error.strerror or error}.") from None


def _read_apart(remedy: str, reader: Callable[..., Table], path: Path, *options: object) -> Table:
    """Use another process, for a format that can take far more memory than its file's size."""
    path, factor = path.absolute(), limits.factor.get()
    memory, seconds = limits.MAX_MEMORY, limits.MAX_SECONDS * factor
    parts = iterate_apart(_parts, factor, reader, path, *options, memory=memory, seconds=seconds)
    try:
        with ONE_READER:
            table: Table = next(parts)
    except Stopped as error:
        raise SourceError(f"Reading {path.name} {error}. {remedy}") from error
    table.rows = map(Row._make, chain.from_iterable(parts))
    return table


def _parts(
    factor: int, reader: Callable[..., Table], path: Path, *options: object
) -> Iterator[Any]:
    """The table without its rows, and then its rows in batches."""
    limits.factor.set(factor)  # This is another process, which does not know it.
    table = reader(path, *options)
    yield replace(table, rows=iter(()))
    batch, size = [], 0
    for count, row in enumerate(table.rows, 1):
        # The size in memory counts, where one emoji makes each character of its text four bytes.
        size += sys.getsizeof("".join(row.cells)) - sys.getsizeof("")
        limits.check_text(path.name, size)
        limits.check_shape(path.name, count, len(table.columns))
        batch.append(tuple(row))
        if count % BATCH_ROWS == 0:
            yield batch
            batch = []
    yield batch
