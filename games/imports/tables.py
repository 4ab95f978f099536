"""A table as a source: which columns it needs, and how each row becomes a task."""

import sys
from collections.abc import Sequence, Set
from pathlib import Path
from unicodedata import normalize

from games.files.downloads import DownloadError, check_address, is_address
from games.imports.file_access import Archive, Folder, NoFiles
from games.imports.sources import ROLES, Layout, Options, Problem, Source, SourceRow, roles
from games.inference.questions.base import NO_ANSWER
from games.tables.cells import Table, as_list
from games.tables.errors import Advice, Note, SourceError
from games.tables.names import fold
from games.tables.reading import read_table
from games.tasks.items import ITEM_KINDS, ItemError, ItemKind

MAX_ROWS = 2_000_000
MAX_CANDIDATES = 50
MAX_CANDIDATE_LENGTH = 300
# Only an upload's columns are guessed by these names, because its preview shows the guess.
USUAL_NAMES = {
    "id": ("task", "task_id", "task id", "item_id", "identifier", "key"),
    "text": ("sentence", "content", "message", "data.text"),
    "image": (
        *("filename", "file_name", "file name", "file", "path", "photo", "picture"),
        *("image_url", "image url", "image_path", "data.image"),
    ),
    "truth": ("label", "class", "category", "gold"),
    "candidates": ("candidate", "options", "choices"),
}


def read_table_file(
    path: Path, files: Folder | Archive | NoFiles, options: Options, layout: Layout
) -> Source:
    expected = [name for names in _names_by_role(options).values() for name in names if name]
    table = read_table(path, expected, options.encoding, options.sheet)
    return read_rows(table, path.name, files, options, layout)


def _names_by_role(options: Options) -> dict[str, list[str]]:
    """The names that the column for each role may have, the best first."""
    usual = USUAL_NAMES | {c: n for k in ITEM_KINDS.values() for c, n in k.usual_names.items()}
    return {
        role: [fold(options.columns[role])]
        if role in options.columns
        else [role, *(usual.get(role, ()) if options.uploaded else ())]
        for role in roles(options.needs_candidates)
    }


def read_rows(
    table: Table, title: str, files: Folder | Archive | NoFiles, options: Options, layout: Layout
) -> Source:
    """`title` is what messages call the table."""
    layout.columns, layout.sheet, layout.sheets = table.columns, table.sheet, table.sheets
    layout.roles = {
        role: next((name for name in names if name in table.columns), "")
        for role, names in _names_by_role(options).items()
    }
    at = {role: table.columns.index(name) for role, name in layout.roles.items() if name}
    kinds = [kind for kind in ITEM_KINDS.values() if at.keys() >= set(kind.columns)]
    paths = [at[r] for r in ("image", *(k.columns[0] for k in kinds if k.has_file)) if r in at]
    if paths:
        at.setdefault("id", paths[0])
    source = Source(files, options.link, table.unit, table.encoding)
    found = f"Columns found: {', '.join(table.columns)}."
    source.notes += _check_columns(title, found, at.keys(), kinds, options)
    # A task has its own fields for these three. Its other columns are kept for the export.
    own = {at.get(role) for role in ("id", "text", "candidates")} - {at.get("truth")}
    others = [index for index in range(len(table.columns)) if index not in own]
    source.columns = [table.columns[index] for index in others]
    source.path_columns = [table.columns[index] for index in others if index in paths]
    source.truth_column = layout.roles["truth"] or "truth"
    source.notes += map(Note, dict.fromkeys(kind.note for kind in kinds if kind.note))
    if "candidates" in source.columns and not options.needs_candidates:
        source.notes.append(Note("The column 'candidates' plays no part in this kind of game."))
    if len(table.sheets) > 1:
        text = f"Only the sheet {table.sheet!r} was read, of {', '.join(table.sheets)}."
        source.notes.append(Note(text, Advice("Choose another", ["sheet"])))
    if {*others} - {*paths} and "truth" not in at and "truth" not in options.columns:
        text = f"No column is called 'truth', so no row is a control. {found}"
        source.notes.append(Note(text, _choose("truth")))

    first_lines: dict[str, int] = {}
    for count, (line, cells, problem) in enumerate(table.rows):
        if count == MAX_ROWS:
            raise SourceError(f"{title} has more than {MAX_ROWS:,} rows. Split it.")
        if problem:
            source.problems.append(Problem(line, "", problem))
            continue
        name, text, image, truth = (cells[at[role]] if role in at else "" for role in ROLES)
        rest = "\0".join([cells[index] for index in others])
        row = SourceRow(name, line, text, image, sys.intern(truth), sys.intern(rest))
        try:
            _read_items(source, row, kinds, cells, at)
            if (first := first_lines.setdefault(name, line)) != line:
                raise ItemError(f"{table.unit} {first} has the same id", "id")
            source.rows.append(row)
        except ItemError as error:
            source.reject(row, error)
    return source


def _choose(*roles: str) -> Advice:
    return Advice("Choose one", [f"{role}-column" for role in roles])


def _check_columns(
    title: str, found: str, present: Set[str], kinds: list[ItemKind], options: Options
) -> list[Note]:
    """Raise SourceError if a needed role has no column. Return notes on incomplete items."""
    if options.columns.get("candidates") and not options.needs_candidates:
        raise SourceError("This game's tasks have no candidates. Use --kind candidates.")
    for role, name in options.columns.items():
        if name and role not in present:
            raise SourceError(f"{title} has no column {name!r}. {found}")
    incomplete = [  # A table may have `lat` but no `lon`, for example.
        Note(f"{title} has no column {role!r} for its {kind.name}.", _choose(role))
        for kind in ITEM_KINDS.values()
        for role in kind.columns
        if role not in present and present & {*kind.columns}
    ]
    if "text" not in present and "image" not in present and not kinds:
        if incomplete:
            raise SourceError(f"{incomplete[0].text} {found}", *incomplete[0].advice)
        rest = ", ".join(" with ".join(map(repr, k.columns)) for k in ITEM_KINDS.values())
        text = f"{title} has no column 'text' or 'image', nor {rest}. {found}"
        raise SourceError(text, _choose("text", "image"))
    if options.needs_candidates and "candidates" not in present:
        text = f"{title} has no column 'candidates', which this game needs. {found}"
        raise SourceError(text, _choose("candidates"))
    if "id" not in present:
        raise SourceError(f"{title} has no column 'id'. {found}", _choose("id"))
    return incomplete


def _read_items(
    source: Source, row: SourceRow, kinds: list[ItemKind], cells: Sequence[str], at: dict[str, int]
) -> None:
    """Fill in the row's other items and its candidates, and check it. Raises ItemError."""
    column = ""
    try:
        for kind in kinds:
            own = {name: cells[at[name]] for name in kind.columns}
            if any(own.values()):
                column = kind.columns[0]
                row.items = {**row.items, kind.name: kind.read(own, source.files)}
        if "candidates" in at:
            column = "candidates"
            row.candidates = read_candidates(cells[at["candidates"]])
        row.check()
        column = "image"  # The image itself is not opened until it is stored.
        if row.image and is_address(row.image):
            check_address(row.image)
        elif row.image:
            source.files.find(row.image)
    except DownloadError as error:
        raise ItemError(str(error), column) from None
    except ItemError as error:
        error.column = error.column or column
        raise


def read_candidates(cell: str) -> tuple[str, ...]:
    """They are sorted, because tables often put the right one first."""
    try:  # Two candidates that look the same would split the vote, so they count as one.
        names = {normalize("NFC", name): name for name in as_list(cell, "|")}.values()
    except ValueError as error:
        raise ItemError(f"its candidates are {error}") from None
    for name in names:
        if fold(name) == NO_ANSWER:
            raise ItemError(f"{NO_ANSWER} cannot be a candidate: players can always choose none")
        if len(name) > MAX_CANDIDATE_LENGTH:
            raise ItemError(f"a candidate is longer than {MAX_CANDIDATE_LENGTH} characters")
        if "\0" in name or name != name.encode(errors="replace").decode():
            raise ItemError("a candidate is not valid text")
    if not names:
        raise ItemError("it has no candidates")
    if len(names) > MAX_CANDIDATES:
        raise ItemError(f"it has more than {MAX_CANDIDATES} candidates")
    return tuple(sorted(names, key=lambda name: (fold(name), name)))
