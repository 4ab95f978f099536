"""How large a table may be, in any format."""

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


def check_columns(title: str, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise SourceError(f"{title} has more than {MAX_COLUMNS:,} columns.")


def check_cells(title: str, cells: int) -> None:
    if cells > MAX_CELLS:
        raise SourceError(f"{title} has more than {MAX_CELLS:,} cells. Split it.")


def check_shape(title: str, rows: int, columns: int) -> None:
    if rows > MAX_ROWS:
        raise SourceError(f"{title} has more than {MAX_ROWS:,} rows. Split it.")
    check_columns(title, columns)
    check_cells(title, rows * columns)


def check_text(title: str, size: int) -> None:
    if size > MAX_TEXT_BYTES:
        raise SourceError(f"{title} unpacks to more than {MAX_TEXT_BYTES:,} bytes. Split it.")
