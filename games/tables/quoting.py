"""Cutting lines into cells, where a quotation mark may be quoting or may be part of the text."""

import csv
import re
from collections import Counter, deque
from collections.abc import Callable, Iterator

from games.tables.cells import Row
from games.tables.errors import Note
from games.tables.limits import MAX_ROW_LENGTH

STRAY_QUOTE = "a quote is not closed, or text follows its end"
QUOTED_CELL = re.compile(r' *"(?:[^"]++|"")*+"\s*')
BACKSLASHED_QUOTE = re.compile(r'\\"(?:"")*+[^"\t\n]|\\""[\t\n]')  # Doubling never gives these.
PROSE_COMMA = re.compile(r"(?<!\d), ")
ENOUGH_SIGNS = 200

Lines = Iterator[str]

csv.field_size_limit(MAX_ROW_LENGTH)


def quoted_rows(
    lines: Lines, delimiter: str, number: int, width: int, notes: list[Note]
) -> Iterator[Row]:
    """Rows as CSV has them. `number` is that of the first line, and `width` the usual one, or 0."""
    noted = False
    for taken, cells in _records(lines, delimiter, width):
        if cells is not None:
            if len(taken) > 1 and not noted and _may_hide_rows(taken, cells, delimiter, width):
                noted = True
                text = (
                    f"Lines {number} to {number + len(taken) - 1} were read as one row, since "
                    "quotes enclose them, and so is any later case. If they are several rows, "
                    "remove the quotes or save the table as XLSX."
                )
                notes.append(Note(text))
            # This is Row(...) without its constructor, which takes a tenth of a file's time.
            yield tuple.__new__(Row, (number, [*map(str.strip, cells)], ""))
        else:
            cells = list(map(str.strip, taken[0].split(delimiter)))
            # With its quotes in pairs, a cell is like: "Hello" she said.
            stray = any(cell.count('"') % 2 for cell in cells)
            yield Row(number, [], STRAY_QUOTE) if stray else Row(number, cells)
        number += len(taken)


def tabbed_rows(
    lines: Callable[[], Lines], number: int, width: int, notes: list[Note]
) -> Iterator[Row]:
    """Rows of TSV, which some programs quote as CSV and others never quote. The file tells."""
    if not any('"' in line for line in lines()):
        return _unquoted_rows(lines(), number)
    if all(QUOTED_CELL.fullmatch(name) for name in next(lines()).split("\t") if name.strip()):
        if any(map(BACKSLASHED_QUOTE.search, lines())):  # R writes a quote like this.
            doubled = (line.replace('\\"', '""') for line in lines())
            return quoted_rows(doubled, "\t", number, width, notes)
        return quoted_rows(lines(), "\t", number, width, notes)

    signs, first = _signs(lines(), number, width)
    if signs["quoting"] >= max(signs["text"], 1) or not (signs["text"] or signs["rows"]):
        if signs["either"] and not signs["quoting"]:
            text = f"Quotes around a whole cell, as on line {first['either']}, were removed."
            notes.append(Note(f"{text} If they are part of the text, save the table as XLSX."))
        return quoted_rows(lines(), "\t", number, width, notes)
    if signs["quoting"] or not signs["text"]:
        text = (
            f"The quotes on line {first.get('quoting') or first['rows']} may enclose a cell. They "
            "were kept as text, and each line was read as a row. If that is wrong, save the table "
            "as CSV or XLSX."
        )
        notes.append(Note(text))
    return _unquoted_rows(lines(), number)


def _unquoted_rows(lines: Lines, start: int) -> Iterator[Row]:
    for number, line in enumerate(lines, start):
        yield Row(number, list(map(str.strip, line.split("\t"))))


def _signs(lines: Lines, number: int, width: int) -> tuple[Counter[str], dict[str, int]]:
    """How often each sign is seen in a TSV, and the line where it is first seen."""
    signs: Counter[str] = Counter()
    first: dict[str, int] = {}
    for taken, cells in _records(lines, "\t", width):
        if '"' in taken[0]:
            sign = _sign(taken, cells, width)
            signs[sign] += 1
            first.setdefault(sign, number)
            if signs["quoting"] + signs["text"] == ENOUGH_SIGNS:
                break
        number += len(taken)
    return signs, first


def _sign(taken: list[str], cells: list[str] | None, width: int) -> str:
    """What a record's quotes look like.

    - "quoting": a writer needed them, for a line break, a tab or a quote in a cell.
    - "text": a writer that quotes would not have left them so.
    - "rows": they enclose lines that are whole rows.
    - "either": they enclose a cell for no reason, or "comma" for the reason that Excel has.
    """
    if cells is None:
        return "text"
    if len(taken) > 1:
        return "rows" if width > 1 and _hold_rows(taken, "\t", width) else "quoting"
    parts = taken[0].split("\t")
    if len(parts) > len(cells):
        return "text" if len(parts) == width else "quoting"
    marked = [part for part in parts if '"' in part]
    if not all(map(QUOTED_CELL.fullmatch, marked)):
        return "text"
    if any('"' in cell for cell in cells):
        return "quoting"
    return "comma" if all("," in part or ";" in part for part in marked) else "either"


def _hold_rows(lines: list[str], delimiter: str, width: int) -> bool:
    """Whether two of the lines could each be a row."""
    if ', "' not in lines[0]:  # Otherwise the file itself puts a space after its delimiters.
        lines = [PROSE_COMMA.sub("", line) for line in lines]
    counts = (line.count(delimiter) for line in lines)
    return sum(count >= width - 1 for count in counts) > 1


def _may_hide_rows(lines: list[str], cells: list[str], delimiter: str, width: int) -> bool:
    if delimiter == "\t" and any("\t" in cell and "\n" in cell for cell in cells):
        return True
    return _hold_rows(lines, delimiter, width)


def _records(
    lines: Lines, delimiter: str, width: int
) -> Iterator[tuple[list[str], list[str] | None]]:
    """The lines of each record, and its cells. A line with a stray quote comes alone, with None."""
    taken: list[str] = []
    again: deque[str] = deque()

    def parse(source: Lines) -> Iterator[list[str]]:
        return csv.reader(source, delimiter=delimiter, skipinitialspace=True, strict=True)

    def feed() -> Lines:
        length = 0
        while (line := again.pop() if again else next(lines, None)) is not None:
            taken.append(line)
            if len(taken) > 1:
                length = (length if len(taken) > 2 else len(taken[0])) + len(line)
                if length > MAX_ROW_LENGTH:
                    return
            yield line

    while True:
        try:
            for cells in parse(feed()):
                misfit = len(taken) > 1 and width and len(cells) != width
                if misfit and _hold_rows(taken, delimiter, width):
                    break
                yield taken, cells
                taken = []
            else:
                return
        except csv.Error:
            pass
        yield taken[:1], None
        # A quote that opens on a swallowed line would run on to the same bad end. So each is read
        # alone, and only the last can start a longer record. That keeps the time linear.
        for line in taken[1:-1]:
            try:
                yield [line], next(parse(iter([line])))
            except csv.Error:
                yield [line], None
        again.extend(taken[1:][-1:])
        taken = []
