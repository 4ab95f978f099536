"""Writing a table as CSV, JSON Lines, GeoJSON or Parquet, without holding all of its rows."""

import csv
import pickle
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from io import BytesIO
from itertools import islice, repeat
from json.encoder import encode_basestring
from operator import itemgetter
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, NamedTuple

from arro3 import core, io

from games.files.disk import replacing

Cell = str | int | float | bool | datetime | None
BATCH = 2000

# Some spreadsheets skip leading space, or take the full-width signs for the plain ones.
FORMULA = re.compile(r"\s*[-+=@\uff0b\uff0d\uff1d\uff20]")
HARMLESS = re.compile(r"\s*[-+](([0-9]+([.,][0-9]*)?|[.,][0-9]+)([eE][-+]?[0-9]+)?)?\s*")
CSV_BOOLEANS = {True: "true", False: "false"}
ANY_FORMULA = re.compile(f"\0{FORMULA.pattern}")

JSON_ENCODERS: dict[type, Callable[[Any], str]] = {
    str: encode_basestring,
    int: repr,
    float: repr,
    bool: ("false", "true").__getitem__,
    datetime: lambda time: f'"{time.isoformat("T", "microseconds")}"',
}
# JSON allows these in a string, but some readers split lines at them.
LINE_BREAKS = "\x85\u2028\u2029"

ARROW_TYPES: dict[type, core.DataType] = {
    str: core.DataType.string(),
    int: core.DataType.int64(),
    float: core.DataType.float64(),
    bool: core.DataType.bool(),
    datetime: core.DataType.timestamp("us", tz="UTC"),
}
EPOCH, MICROSECOND = datetime(1970, 1, 1, tzinfo=UTC), timedelta(microseconds=1)
ROW_GROUP = 50_000  # The Parquet writer holds this many rows in memory.
END_MARK = 8  # This many bytes close an Arrow stream.


class Table(NamedTuple):
    """A table on its way to a file. Writers take it in batches, by column, which is quicker."""

    header: Sequence[str]
    rows: Iterable[Sequence[Cell]]
    types: Sequence[type] = ()  # Each column's type. A CSV file of text needs none.

    def batches(self) -> Iterator[list[Sequence[Any]]]:
        """The columns of the next few rows."""
        rows = iter(self.rows)
        while batch := list(islice(rows, BATCH)):
            yield list(zip(*batch, strict=True))

    def without(self, names: Collection[str]) -> "Table":
        """The table without these columns. At least two must remain."""
        kept = [index for index, name in enumerate(self.header) if name not in names]
        pick = itemgetter(*kept)
        return Table(pick(self.header), map(pick, self.rows), pick(self.types))


class Spool:
    """Rows that are slow to make, kept in a temporary file to be read more than once."""

    def __init__(self, rows: Iterable[Sequence[Cell]], file: IO[bytes]) -> None:
        self.file, self.batches, rows = file, 0, iter(rows)
        while batch := list(islice(rows, BATCH)):
            pickle.dump(batch, file)
            self.batches += 1

    def __iter__(self) -> Iterator[Sequence[Cell]]:
        self.file.seek(0)
        for _ in range(self.batches):
            yield from pickle.load(self.file)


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


def csv_column(cells: Sequence[Any], cell_type: type) -> Sequence[Cell]:
    """The cells as CSV spells them. Most text needs no escaping, which one search can tell."""
    if cell_type in (int, float):
        return cells
    if cell_type is bool:
        return list(map(CSV_BOOLEANS.get, cells))
    if cell_type is datetime:
        return [time and time.isoformat("T", "milliseconds") for time in cells]
    if cell_type is str and not ANY_FORMULA.search("\0" + "\0".join(filter(None, cells))):
        return cells
    return list(map(csv_cell, cells))


def csv_cell(value: Cell) -> Cell:
    if isinstance(value, str):
        return f"'{value}" if FORMULA.match(value) and not HARMLESS.fullmatch(value) else value
    return value


def write_jsonl(table: Table, path: Path) -> int:
    count, template = 0, object_template(table)
    with path.open("w", encoding="utf-8", newline="") as file:
        for rows in encoded_cells(table):
            lines = [template % row for row in rows]
            text = "\n".join(lines)
            for sign in LINE_BREAKS:
                text = text.replace(sign, f"\\u{ord(sign):04x}")
            file.write(f"{text}\n")
            count += len(lines)
    return count


def write_geojson(table: Table, path: Path) -> int:
    """A point at each row's `lat` and `lon`, with the whole row as its properties."""
    lat, lon = table.header.index("lat"), table.header.index("lon")
    template = object_template(table)

    def features() -> Iterator[str]:
        for rows in encoded_cells(table):
            for row in rows:
                point = f'{{"type":"Point","coordinates":[{row[lon]},{row[lat]}]}}'
                geometry = "null" if row[lat] == "null" else point
                yield f'{{"type":"Feature","geometry":{geometry},"properties":{template % row}}}'

    return write_list('{"type":"FeatureCollection","features":', features(), path)


def write_list(opening: str, members: Iterable[str], path: Path) -> int:
    """Finish a JSON object with a list too long to hold, and return the list's length."""
    count = 0
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(f"{opening}[")
        for count, member in enumerate(members, 1):
            file.write(f",\n{member}" if count > 1 else f"\n{member}")
        file.write("\n]}\n")
    return count


def object_template(table: Table) -> str:
    keys = (encode_basestring(name).replace("%", "%%") for name in table.header)
    return "{" + ",".join(f"{key}:%s" for key in keys) + "}"


def encoded_cells(table: Table) -> Iterator[Iterator[tuple[str, ...]]]:
    """Batches of rows, each cell as JSON."""
    encoders = [JSON_ENCODERS[cell_type] for cell_type in table.types]
    for batch in table.batches():
        columns = [
            ["null" if cell is None else encode(cell) for cell in cells]
            for cells, encode in zip(batch, encoders, strict=True)
        ]
        yield zip(*columns, strict=True)


def write_parquet(table: Table, path: Path) -> int:
    # arro3 takes batches lazily only from an Arrow stream, so they are spooled as one.
    columns = zip(table.header, table.types, strict=True)
    schema = core.Schema([core.Field(name, ARROW_TYPES[cell_type]) for name, cell_type in columns])
    empty, count = arrow_stream(schema, []), 0
    opening = len(empty) - END_MARK
    with TemporaryFile(dir=path.parent) as spool:
        spool.write(empty[:opening])
        for batch in table.batches():
            arrays = list(map(arrow_array, batch, table.types))
            stream = arrow_stream(schema, [core.RecordBatch(arrays, schema=schema)])
            spool.write(stream[opening:-END_MARK])
            count += len(batch[0])
        spool.write(empty[opening:])
        spool.seek(0)
        io.write_parquet(
            io.read_ipc_stream(spool), path, compression="snappy", max_row_group_size=ROW_GROUP
        )
    return count


def arrow_array(cells: Sequence[Any], cell_type: type) -> core.Array:
    if cell_type is datetime:
        since = [cell and (cell - EPOCH) // MICROSECOND for cell in cells]
        return core.Array(since, ARROW_TYPES[int]).cast(ARROW_TYPES[cell_type])
    return core.Array(cells, ARROW_TYPES[cell_type])


def arrow_stream(schema: core.Schema, batches: list[core.RecordBatch]) -> bytes:
    reader = core.RecordBatchReader.from_batches(schema, batches)
    io.write_ipc_stream(reader, stream := BytesIO(), compression=None)
    return stream.getvalue()


WRITERS: dict[str, Callable[[Table, Path], int]] = {
    "csv": write_csv,
    "jsonl": write_jsonl,
    "parquet": write_parquet,
    "geojson": write_geojson,
}
