"""Writing a table to a file, whole or not at all."""

import csv
import re
from collections.abc import Callable, Sequence
from datetime import datetime
from itertools import repeat
from pathlib import Path
from typing import Any

from games.files.disk import replacing
from games.tables.columns import Cell as Cell
from games.tables.columns import Table as Table
from games.tables.json_formats import write_geojson, write_jsonl
from games.tables.parquet import write_parquet

# Some spreadsheets skip leading space, or take the full-width signs for the plain ones.
FORMULA = re.compile(r"\s*[-+=@\uff0b\uff0d\uff1d\uff20]")
HARMLESS = re.compile(r"\s*[-+](([0-9]+([.,][0-9]*)?|[.,][0-9]+)([eE][-+]?[0-9]+)?)?\s*")
TRUTHS = {True: "true", False: "false"}
ANY_FORMULA = re.compile(f"\0{FORMULA.pattern}")


def write_table(table: Table, path: Path, format: str) -> int:
    """Return the number of rows. If anything fails, what was at `path` stays as it was."""
    with replacing(path) as partial:
        return WRITERS[format](table, partial)


def write_csv(table: Table, path: Path) -> int:
    count = 0
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(csv_cell, table.header))
        for batch in table.batches():
            writer.writerows(
                zip(*map(csv_column, batch, table.types or repeat(object)), strict=True)
            )
            count += len(batch[0])
    return count


def csv_column(cells: Sequence[Any], kind: type) -> Sequence[Cell]:
    """Most columns need nothing done, which one search can tell."""
    if kind in (int, float):
        return cells
    if kind is bool:
        return list(map(TRUTHS.get, cells))
    if kind is datetime:
        return [time and time.isoformat("T", "milliseconds") for time in cells]
    if kind is str and not ANY_FORMULA.search("\0" + "\0".join(filter(None, cells))):
        return cells
    return list(map(csv_cell, cells))


def csv_cell(value: Cell) -> Cell:
    if isinstance(value, str):
        return f"'{value}" if FORMULA.match(value) and not HARMLESS.fullmatch(value) else value
    return value


WRITERS: dict[str, Callable[[Table, Path], int]] = {
    "csv": write_csv,
    "jsonl": write_jsonl,
    "parquet": write_parquet,
    "geojson": write_geojson,
}
