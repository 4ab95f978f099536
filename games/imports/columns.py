"""Which of a table's columns is used for what, and what to say of those that are not."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from games.files.downloads import is_address
from games.imports.sources import Options, is_media, roles
from games.tables.errors import Advice, Note, SourceError, some_of
from games.tables.names import fold
from games.tasks.items import ITEM_KINDS, ItemKind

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
ID_NAME = re.compile(r".*id|idx|index|number|n[or°º]\.?|#")
# Other tools' tables, each known by its column of files. These need no preview.
KNOWN_TABLES = (
    {"image": "file_name", "truth": "label"},  # Hugging Face's metadata.csv
    {"image": "locations", "id": "subject_id"},  # Zooniverse's subjects
)

Sample = Sequence[Mapping[str, str]]  # A table's first rows, by column.


class NoItems(SourceError):
    """The table has nothing to show players. It may still have answers for a game's tasks."""


def names_by_role(options: Options) -> dict[str, list[str]]:
    """The names that the column for each role may have, the best first."""
    usual = USUAL_NAMES | {c: n for k in ITEM_KINDS.values() for c, n in k.usual_names.items()}
    return {
        role: [fold(options.columns[role])]
        if role in options.columns
        else [role, *(usual.get(role, ()) if options.uploaded else ())]
        for role in roles(options.needs_candidates)
    }


def expected_names(options: Options) -> list[str]:
    """These tell a header from a title."""
    names = [name for names in names_by_role(options).values() for name in names if name]
    return [*names, *(known["image"] for known in KNOWN_TABLES)]


def choose_columns(columns: Sequence[str], sample: Sample, options: Options) -> dict[str, str]:
    """The column for each role, or "" if it has none."""
    chosen = {
        role: next((name for name in names if name in columns), "")
        for role, names in names_by_role(options).items()
    }
    # Such a table may have captions. One with its own ids as well was written for gwap.
    if not _has_files(chosen) and not (chosen["id"] and _shows_something(chosen)):
        for known in KNOWN_TABLES:
            if known["image"] in file_columns(sample):
                free = {role for role in known if not chosen[role] and role not in options.columns}
                chosen |= {role: known[role] for role in free if known[role] in columns}
    if options.uploaded and not (chosen["id"] or "id" in options.columns or _has_files(chosen)):
        chosen["id"] = _likely_ids(columns, sample, chosen)
    return chosen | ({"id": ""} if options.row_numbers else {})


def _likely_ids(columns: Sequence[str], sample: Sample, chosen: Mapping[str, str]) -> str:
    """An unused column that is named like one of ids, and repeats no value."""
    for name in columns:
        is_named_so = name in USUAL_NAMES["id"] or ID_NAME.fullmatch(name)
        is_distinct = len({row.get(name) for row in sample}) == len(sample)
        if is_named_so and is_distinct and name not in chosen.values():
            return name
    return ""


def kinds_in(chosen: Mapping[str, str]) -> list[ItemKind]:
    """The kinds of item that have all their columns."""
    return [kind for kind in ITEM_KINDS.values() if all(map(chosen.get, kind.columns))]


def _has_files(chosen: Mapping[str, str]) -> bool:
    return bool(chosen["image"]) or any(kind.has_file for kind in kinds_in(chosen))


def _shows_something(chosen: Mapping[str, str]) -> bool:
    return bool(chosen["text"] or chosen["image"] or kinds_in(chosen))


def names_its_files(columns: Sequence[str], sample: Sample, options: Options) -> bool:
    """Whether a column would be read as the tasks' files."""
    return _has_files(choose_columns(columns, sample, options))


def holds_tasks(
    columns: Sequence[str], sample: Sample, options: Options, beside_files: bool
) -> bool:
    """Whether a table that was found in a folder or a ZIP is meant to be imported."""
    chosen = choose_columns(columns, sample, options)
    if file_columns(sample) or _has_files(chosen):
        return True
    # Beside pictures, a table of places is more likely to list the cameras than the tasks.
    return bool(chosen["text"]) if beside_files else _shows_something(chosen)


def files_in(cell: str) -> list[str]:
    """A cell names one file, or several as JSON: Zooniverse writes {"0": "https://..."}."""
    if cell.startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            return list(_strings_in(json.loads(cell)))
    return [cell] if cell else []


def _strings_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for entry in value.values() if isinstance(value, dict) else value:
            yield from _strings_in(entry)


def file_columns(sample: Sample) -> list[str]:
    """The columns in which most filled cells are paths or addresses of pictures or recordings."""

    def names_a_file(cell: str) -> bool:
        names = (n.partition("?")[0] if is_address(n) else n for n in files_in(cell))
        return any(map(is_media, names))

    found = []
    for column in dict.fromkeys(column for row in sample for column in row):
        cells = [row[column] for row in sample if row.get(column)]
        if 2 * sum(map(names_a_file, cells)) > len(cells):
            found.append(column)
    return found


def _choose(*roles: str) -> Advice:
    return Advice("Choose one", [f"{role}-column" for role in roles])


def check_columns(
    title: str, columns: Sequence[str], sample: Sample, chosen: Mapping[str, str], options: Options
) -> Iterator[Note]:
    """Raise SourceError if a needed role has no column. Give notes on what may be a mistake."""
    found = f"Columns found: {', '.join(columns)}."
    if options.columns.get("candidates") and not options.needs_candidates:
        raise SourceError("This game's tasks have no candidates. Use --kind candidates.")
    for name in options.columns.values():
        if name and fold(name) not in columns:
            raise SourceError(f"{title} has no column {name!r}. {found}")
    incomplete = [  # A table may have `lat` but no `lon`, for example.
        Note(f"{title} has no column {role!r} for its {kind.name}.", _choose(role))
        for kind in ITEM_KINDS.values()
        for role in kind.columns
        if not chosen[role] and any(map(chosen.get, kind.columns))
    ]
    unused_files = [name for name in file_columns(sample) if name not in chosen.values()]
    if not _shows_something(chosen):
        if incomplete:
            raise SourceError(f"{incomplete[0].text} {found}", *incomplete[0].advice)
        rest = ", ".join(" with ".join(map(repr, k.columns)) for k in ITEM_KINDS.values())
        text = f"{title} has no column 'text' or 'image', nor {rest}. {found}"
        if unused_files:
            text += f" The column {unused_files[0]!r} seems to name files."
        raise NoItems(text, _choose("text", "image"))
    if options.needs_candidates and not chosen["candidates"]:
        text = f"{title} has no column 'candidates', which this game needs. {found}"
        raise SourceError(text, _choose("candidates"))
    yield from incomplete
    yield from _notes_on_ids(title, columns, sample, chosen, options)
    yield from _notes_on_other_columns(columns, chosen, unused_files, options)


def _notes_on_ids(
    title: str, columns: Sequence[str], sample: Sample, chosen: Mapping[str, str], options: Options
) -> Iterator[Note]:
    if chosen["id"] or _has_files(chosen) or options.row_numbers:
        return
    # A second run that chose this column would add every row again.
    if "id" not in options.columns and (likely := _likely_ids(columns, sample, chosen)):
        text = f"{title} has no column 'id', but {likely!r} may hold ids."
        text += f" Columns found: {', '.join(columns)}."
        raise SourceError(text, Advice("Choose one, or none,", ["id-column"]))
    yield Note("No column holds ids, so each task's id was made from its content.")


def _notes_on_other_columns(
    columns: Sequence[str], chosen: Mapping[str, str], unused_files: list[str], options: Options
) -> Iterator[Note]:
    if unused_files:
        listed = some_of(unused_files)
        text = f"These columns seem to name files, which players will not see: {listed}."
        if chosen["image"]:
            yield Note(f"{text} A task shows one image, from {chosen['image']!r}.")
        else:
            yield Note(text, _choose("image"))
    if "candidates" in columns and "candidates" not in chosen.values():
        yield Note("The column 'candidates' plays no part in this kind of game.")
    if "truth" in options.columns:
        return
    if chosen["truth"] not in ("", "truth") and not options.uploaded:
        text = f"The known answers were taken from the column {chosen['truth']!r}."
        yield Note(text, Advice("You can choose another, or none,", ["truth-column"]))
    elif not chosen["truth"] and {*columns} - {*chosen.values(), *unused_files}:
        text = "No column is called 'truth', so no row is a control."
        yield Note(f"{text} Columns found: {', '.join(columns)}.", _choose("truth"))
