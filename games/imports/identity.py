"""Knowing a file by its content, since cameras use their names again and people rename them.

This is for the rows that were given no id of their own. Each keeps its path as its id if it can.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from heapq import nlargest
from itertools import count
from posixpath import basename
from typing import IO, Any, cast

from games.catalog.models import Game
from games.db.rows import batches
from games.imports.existing_tasks import different_item
from games.imports.pictures import Pictures
from games.imports.sources import CORES, MAX_ID, Source, SourceRow
from games.jobs.status import Progress
from games.tables.names import loosely
from games.tasks.adding import OWN_FIELDS, stored_names
from games.tasks.items import ItemError

FILES_AT_ONCE = 100  # Progress is reported after so many.
MOST_NAMESAKES = 2  # Comparing a file with a stored picture takes as long as storing it.
JPEG_START, JPEG_PIXELS = b"\xff\xd8", b"\xff\xda"
JPEG_TAGS = {b"\xff\xe0", b"\xff\xe1", b"\xff\xed", b"\xff\xfe"}  # JFIF, EXIF or XMP, IPTC, comment
MOST_SEGMENTS = 1000  # A photo has a dozen or so before its pixels.


def identify(game: Game, source: Source, pictures: Pictures, progress: Progress) -> None:
    """Give a known file its task's id, and a new file an id that no task has."""
    _take_fingerprints(source, progress)
    rows = _without_repeats(source, [row for row in source.rows if row.named_for_file])
    if not rows:
        return
    known = _stored_tasks(game, pictures, rows, progress) if game.pk else {}
    taken = stored_names(game, [row.name for row in rows]) if game.pk else set()
    taken.update(known.values(), (row.name for row in source.rows if not row.named_for_file))
    renamed = []
    for row in rows:
        if row.fingerprint in known:
            row.name = known[row.fingerprint]
        elif row.name in taken:
            row.name = free_name(game, source, row.name, taken)
            renamed.append(row.name)
        taken.add(row.name)
    if renamed:
        source.note(
            f"Some new files have the paths of other tasks, so {len(renamed):,} got longer ids, "
            f"such as {renamed[0]}."
        )


def free_name(game: Game, source: Source, path: str, taken: set[str]) -> str:
    """The path under the source's own name, with a number if even that is in use."""
    for number in count(1):
        folder = source.files.title + (f" ({number})" if number > 1 else "")
        name = f"{folder}/{path[-(MAX_ID - len(folder) - 1) :]}"
        if name not in taken and not (game.pk and stored_names(game, [name])):
            break
    return name


def _take_fingerprints(source: Source, progress: Progress) -> None:
    def take(row: SourceRow) -> None:
        digest = hashlib.sha256(repr((row.text, row.candidates)).encode())
        try:
            for path in row.paths:
                with source.files.open(path) as file:
                    digest.update(_digest_without_tags(file))
        except ItemError as error:
            source.reject(row, error, "image" if row.image else next(iter(row.items), ""))
        else:
            row.fingerprint = digest.hexdigest()[:32]

    rows = [row for row in source.rows if row.paths]
    with ThreadPoolExecutor(CORES) as pool:
        for number, batch in enumerate(batches(rows, FILES_AT_ONCE)):
            progress("Reading the files", number * FILES_AT_ONCE, len(rows))
            list(pool.map(take, batch))
    if rows:
        source.rows = [row for row in source.rows if row.fingerprint or not row.paths]


def _digest_without_tags(file: IO[bytes]) -> bytes:
    """Photo managers write keywords and ratings into a JPEG, and leave the rest as it is."""
    digest = hashlib.sha256(start := file.read(2))
    for _ in range(MOST_SEGMENTS if start == JPEG_START else 0):
        head = file.read(4)  # A segment starts with its marker and its length.
        body = file.read(max(int.from_bytes(head[2:]) - 2, 0))
        if head[:2] not in JPEG_TAGS:
            digest.update(head + body)
        if head[:2] == JPEG_PIXELS or not head.startswith(b"\xff"):
            break
    return hashlib.file_digest(cast(Any, file), lambda: digest).digest()


def _without_repeats(source: Source, rows: list[SourceRow]) -> list[SourceRow]:
    """Of several copies of a file, keep the first that has a known answer, or else the first.

    If the copies disagree, the answer is not known, and a control would mark right players wrong.
    """
    kept: dict[str, SourceRow] = {}
    disputed = []
    for row in sorted(rows, key=lambda row: not row.truth):
        if (first := kept.setdefault(row.fingerprint, row)) is not row:
            cause = f"it repeats the file of {source.place_of(first)}"
            if not row.line:
                cause = f"it is a copy of {source.place_of(first)}"
            if row.truth and loosely(row.truth) != loosely(first.truth):
                cause += f", whose known answer is {first.truth!r} and not {row.truth!r}"
                cause += ", so neither answer is used"
                disputed.append(first)
            source.reject(row, cause, "id")
    for row in disputed:
        row.truth = ""
    if len(kept) < len(rows):
        source.rows = [r for r in source.rows if not r.named_for_file or kept[r.fingerprint] is r]
    return [row for row in rows if kept[row.fingerprint] is row]


def _stored_tasks(
    game: Game, pictures: Pictures, rows: list[SourceRow], progress: Progress
) -> dict[str, str]:
    """By fingerprint, the id of the task that already shows each row's files."""
    known, paths = {}, {row.fingerprint: row.name for row in rows}
    for batch in batches(paths):
        tasks = game.tasks.filter(fingerprint__in=batch, fingerprint__gt="")
        for fingerprint, name in tasks.values_list("fingerprint", "name"):
            if fingerprint not in known or name == paths[fingerprint]:
                known[fingerprint] = name
    if not (unknown := [row for row in rows if row.fingerprint not in known]):
        return known
    claimed = set(known.values())
    for row, name in _same_as_namesakes(game, pictures, unknown, progress):
        if name not in claimed:
            known[row.fingerprint] = name
            claimed.add(name)
    return known


def _same_as_namesakes(
    game: Game, pictures: Pictures, rows: Sequence[SourceRow], progress: Progress
) -> Iterator[tuple[SourceRow, str]]:
    """Compare rows with the stored files of tasks that have a like path.

    This finds the tasks of 0.1.0, which have no fingerprint, other formats than JPEG with edited
    tags, and a row whose text was edited, which must not bring its photo in again.
    """
    unmarked = defaultdict(list)
    with_files = game.tasks.filter(fingerprint="", files__isnull=False)
    for name in with_files.values_list("name", flat=True):
        unmarked[basename(name)].append(name)

    def namesakes(row: SourceRow) -> list[str]:
        def shared_folders(name: str) -> int:
            return len({*name.split("/")} & {*row.name.split("/")})

        alike = nlargest(MOST_NAMESAKES, unmarked.get(basename(row.name), []), key=shared_folders)
        return list(dict.fromkeys([row.name, *alike]))

    def same_task(row: SourceRow) -> str:
        for name in filter(tasks.__contains__, namesakes(row)):
            task, compared = tasks[name], row
            if name == row.name and pictures.source.has_files(row):
                compared = replace(row, text=task.text, candidates=tuple(task.candidates))
            with suppress(ItemError):  # Storing the row will name the cause.
                if not different_item(pictures, compared, task):
                    return name
        return ""

    with ThreadPoolExecutor(CORES) as pool:
        for number, batch in enumerate(batches(rows, FILES_AT_ONCE)):
            progress("Comparing", number * FILES_AT_ONCE, len(rows))
            found = game.tasks.filter(name__in=[name for row in batch for name in namesakes(row)])
            tasks = {task.name: task for task in found.values_list(*OWN_FIELDS, named=True)}
            for row, name in zip(batch, pool.map(same_task, batch), strict=True):
                if name:
                    yield row, name
