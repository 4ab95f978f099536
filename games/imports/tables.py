"""A table as a source: each row is a task."""

import sys
from collections.abc import Sequence
from pathlib import Path
from unicodedata import normalize

from games.files.downloads import DownloadError, check_address, is_address
from games.imports.containers import Archive, Folder
from games.imports.sources import ROLES, Item, Layout, Options, Problem, Source, SourceError, roles
from games.inference.questions.base import NO_ANSWER
from games.tables.cells import as_list
from games.tables.names import fold
from games.tables.reading import read_table
from games.tasks.images import ImageError
from games.tasks.items import ITEM_KINDS, ItemError, ItemKind

# For a preview to propose, where the designer sees the choice and can change it.
USUAL_NAMES = {
    "id": ("task", "task_id", "task id", "item_id", "identifier", "key"),
    "text": ("sentence", "content", "message", "data.text"),
    "image": ("filename", "file_name", "file name", "file", "path", "photo", "picture"),
    "truth": ("label", "class", "category", "gold"),
    "candidates": ("candidate", "options", "choices"),
}

MAX_CANDIDATES = 50
MAX_LENGTH = 300
USUAL_NAMES["image"] += ("image_url", "image url", "image_path", "data.image")
MAX_ROWS = 2_000_000


def read_rows(
    path: Path, files: Folder | Archive | None, options: Options, layout: Layout
) -> Source:
    renamed = {role: name for role, name in options.columns.items() if name}
    usual = USUAL_NAMES | {c: n for k in ITEM_KINDS.values() for c, n in k.usual_names.items()}
    wanted = {
        role: [fold(options.columns[role])]
        if role in options.columns
        else [role, *(usual.get(role, ()) if options.uploaded else ())]
        for role in roles(options.per_task)
    }
    expected = [name for names in wanted.values() for name in names if name]
    table = read_table(path, expected, options.encoding, options.sheet)
    layout.columns, layout.sheet, layout.sheets = table.columns, table.sheet, table.sheets
    layout.roles = {
        role: next((name for name in names if name in table.columns), "")
        for role, names in wanted.items()
    }
    at = {role: table.columns.index(name) for role, name in layout.roles.items() if name}
    found = f"Columns found: {', '.join(table.columns)}."
    if "candidates" in renamed and not options.per_task:
        raise SourceError("This game's tasks have no candidates. Use --kind candidates.")
    for role in renamed.keys() - at.keys():
        raise SourceError(f"{path.name} has no column {renamed[role]!r}. {found}")
    kinds = [kind for kind in ITEM_KINDS.values() if at.keys() >= set(kind.columns)]
    halves = [
        f"{path.name} has no column {role!r} for its {kind.name}. Choose one with --{role}-column."
        for kind in ITEM_KINDS.values()
        for role in kind.columns
        if role not in at and at.keys() & kind.columns
    ]
    if "text" not in at and "image" not in at and not kinds:
        rest = ", ".join(" with ".join(map(repr, k.columns)) for k in ITEM_KINDS.values())
        raise SourceError(
            f"{halves[0]} {found}"
            if halves
            else f"{path.name} has no column 'text' or 'image', nor {rest}. {found} "
            "Choose one with --text-column or --image-column."
        )
    if options.per_task and "candidates" not in at:
        raise SourceError(
            f"{path.name} has no column 'candidates', which this game needs. {found} "
            "Choose one with --candidates-column."
        )
    paths = [at[r] for r in ("image", *(k.columns[0] for k in kinds if k.has_file)) if r in at]
    if "id" not in at and not paths:
        raise SourceError(f"{path.name} has no column 'id'. {found} Choose one with --id-column.")
    if "id" not in at:
        at["id"] = paths[0]
    shown = {at.get(role) for role in ("id", "text", "candidates")} - {at.get("truth")}
    others = [index for index in range(len(table.columns)) if index not in shown]
    source = Source(files, options.link, table.unit, table.encoding)
    source.columns = [table.columns[index] for index in others]
    source.path_columns = [table.columns[index] for index in others if index in paths]
    source.truth_column = layout.roles["truth"] or "truth"
    source.notes += halves
    source.notes += dict.fromkeys(kind.note for kind in kinds if kind.note)
    if "candidates" in source.columns and not options.per_task:
        source.notes.append("The column 'candidates' plays no part in this kind of game.")
    if len(table.sheets) > 1:
        source.notes.append(
            f"Only the sheet {table.sheet!r} was read, of {', '.join(table.sheets)}. "
            "Choose another with --sheet."
        )
    if {*others} - {*paths} and "truth" not in at and "truth" not in options.columns:
        source.notes.append(
            f"No column is called 'truth', so no row is a control. {found} "
            "Choose one with --truth-column."
        )

    first_lines: dict[str, int] = {}
    for count, (line, cells, problem) in enumerate(table.rows):
        if count == MAX_ROWS:
            raise SourceError(f"{path.name} has more than {MAX_ROWS:,} rows. Split it.")
        if problem:
            source.problems.append(Problem(line, "", problem))
            continue
        name, text, image, truth = (cells[at[role]] if role in at else "" for role in ROLES)
        rest = "\0".join([cells[index] for index in others])
        item = Item(name, line, text, image, sys.intern(truth), sys.intern(rest))
        if error := _read_parts(source, item, kinds, cells, at):
            source.reject(item, str(error), error.column)
        elif fault := item.fault:
            source.reject(item, fault, item.faulty_column)
        elif image and (fault := _image_fault(source, item)):
            source.reject(item, fault, "image")
        elif (first := first_lines.setdefault(name, line)) != line:
            source.reject(item, f"{table.unit} {first} has the same id", "id")
        else:
            source.items.append(item)
    return source


def _read_parts(
    source: Source, item: Item, kinds: list[ItemKind], cells: Sequence[str], at: dict[str, int]
) -> ItemError | None:
    """Fill in the item's other kinds and its candidates, or say why not."""
    parts, column = {}, ""
    try:
        for kind in kinds:
            own = {column: cells[at[column]] for column in kind.columns}
            if any(own.values()):
                column = kind.columns[0]
                parts[kind.name] = kind.read(own, source.beside)
        if "candidates" in at:
            column = "candidates"
            item.candidates = read_candidates(cells[at["candidates"]])
    except ItemError as error:
        return ItemError(str(error), error.column or column)
    item.parts = parts or None
    return None


def _image_fault(source: Source, item: Item) -> str:
    """What can be told without opening the image."""
    try:
        if is_address(item.image):
            check_address(item.image)
        elif source.files:
            source.files.find(item.image)
        else:
            return f"there is no file {item.image}: put the table and its images in one ZIP"
    except (ImageError, DownloadError) as error:
        return str(error)
    return ""


def read_candidates(cell: str) -> tuple[str, ...]:
    """Sorted, because tables often put the right one first."""
    try:  # two that look the same would split the vote
        names = {normalize("NFC", name): name for name in as_list(cell, "|")}.values()
    except ValueError as error:
        raise ItemError(f"its candidates are {error}") from None
    for name in names:
        if fold(name) == NO_ANSWER:
            raise ItemError(f"{NO_ANSWER} cannot be a candidate: players can always choose none")
        if len(name) > MAX_LENGTH:
            raise ItemError(f"a candidate is longer than {MAX_LENGTH} characters")
        if "\0" in name or name != name.encode(errors="replace").decode():
            raise ItemError("a candidate is not valid text")
    if not names:
        raise ItemError("it has no candidates")
    if len(names) > MAX_CANDIDATES:
        raise ItemError(f"it has more than {MAX_CANDIDATES} candidates")
    return tuple(sorted(names, key=lambda name: (fold(name), name)))
