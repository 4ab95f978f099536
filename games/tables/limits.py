"""How large a table may be, in any format."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from games.tables.errors import SourceError

MAX_JSON_BYTES = 200_000_000  # JSON is parsed whole, unlike JSON Lines.
MAX_LINES = 20_000_000
MAX_ROW_LENGTH = 10_000_000  # This counts the characters of a row of delimited text.
MAX_ROWS = 2_000_000
MAX_COLUMNS = 2000
MAX_CELLS = 100_000_000
MAX_SHEET_CELLS = 30_000_000

# These hold for the formats that are read in a process of their own.
MAX_MEMORY = 1_500_000_000
MAX_SECONDS = 600
MAX_TEXT_BYTES = 500_000_000

factor = ContextVar("factor", default=1)


@contextmanager
def multiplied(times: int) -> Iterator[None]:
    """Within the block, a table may have so many times the rows, cells, text and seconds."""
    token = factor.set(times)
    try:
        yield
    finally:
        factor.reset(token)


def check_columns(title: str, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise SourceError(f"{title} has more than {MAX_COLUMNS:,} columns.")


def check_cells(title: str, cells: int) -> None:
    if cells > (most := MAX_CELLS * factor.get()):
        raise SourceError(f"{title} has more than {most:,} cells. Split it.")


def check_shape(title: str, rows: int, columns: int) -> None:
    if rows > (most := MAX_ROWS * factor.get()):
        raise SourceError(f"{title} has more than {most:,} rows. Split it.")
    check_columns(title, columns)
    check_cells(title, rows * columns)


def check_text(title: str, size: int) -> None:
    if size > (most := MAX_TEXT_BYTES * factor.get()):
        raise SourceError(f"{title} unpacks to more than {most:,} bytes. Split it.")
