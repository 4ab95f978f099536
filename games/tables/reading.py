"""Opening a table in any format, which its suffix tells."""

from collections.abc import Collection
from pathlib import Path

from games.tables.cells import MAX_BYTES, Table
from games.tables.delimited import encoding_of, read_delimited
from games.tables.errors import SourceError
from games.tables.names import fold
from games.tables.records import read_json, read_parquet
from games.tables.workbooks import read_workbook

WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".ods"}
JSON = {".json", ".jsonl", ".ndjson"}
SUFFIXES = {".csv", ".tsv", ".parquet", *WORKBOOKS, *JSON}  # These surely mean a table.
OTHER_FORMATS = {".zip", ".gz", ".tar", ".7z", ".rar", ".pdf", ".docx", ".numbers", ".jpg", ".png"}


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
    suffix, names = path.suffix.lower(), {fold(name) for name in expected}
    if suffix in OTHER_FORMATS:
        raise SourceError(f"{path.name} is not a table. Use CSV, XLSX, JSON or Parquet.")
    if sheet and suffix not in WORKBOOKS:
        raise SourceError(f"{path.name} is not a workbook, so it has no sheet {sheet!r}.")
    try:
        if path.stat().st_size > MAX_BYTES:
            raise SourceError(f"{path.name} is larger than {MAX_BYTES:,} bytes. Split it.")
        if suffix in WORKBOOKS:
            return read_workbook(path, names, sheet, header_row)
        if suffix == ".parquet":
            return read_parquet(path)
        encoding = encoding or encoding_of(path)
    except OSError as error:
        raise SourceError(f"Cannot read {path.name}: {error.strerror or error}.") from None
    if suffix in JSON:
        return read_json(path, encoding)
    return read_delimited(path, names, encoding, header_row)
