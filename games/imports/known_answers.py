"""What an import makes of the rows' known answers: the game's labels, and its controls."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache

from django.core.exceptions import ValidationError

from games.catalog.models import MAX_LABELS, Game, Label
from games.catalog.plurals import counted
from games.design.changes import Refused, check_more_labels
from games.imports.existing_tasks import Existing
from games.imports.guesses import NO_CLASS, check_column, check_spellings
from games.imports.pictures import check_picture
from games.imports.sources import Source, SourceRow
from games.inference.questions.base import NotAnAnswer, Question
from games.inference.state import stratum
from games.tables.cells import MISSING, only_entry
from games.tables.errors import Advice, SourceError, some_of
from games.tables.names import fold, resembling
from games.tasks.items import ItemError


def labels_of(game: Game) -> list[str]:
    return list(game.labels.values_list("name", flat=True)) if game.pk else []


def tidy_known_answers(game: Game, source: Source, given: Sequence[str]) -> None:
    """Read `NA` as no answer, and `["good"]` as `good`, unless a label is called so."""
    labels, takes_one = {*map(fold, [*labels_of(game), *given])}, game.kind.one_of_a_list
    cells = {row.truth for row in source.rows}
    tidy = {
        cell: entry
        for cell in cells
        if (takes_one or cell in MISSING) and (entry := only_entry(cell)) != cell
        if fold(cell) not in labels
    }
    if takes_one and labels and not resembling(NO_CLASS, labels):
        tidy[NO_CLASS] = ""
    if tidy.keys().isdisjoint(cells):
        return
    missing = Counter[str]()
    for row in source.rows:
        if row.truth in tidy and row.truth not in row.candidates:
            if row.truth in MISSING or row.truth == NO_CLASS:
                missing[row.truth] += 1
            row.truth = tidy[row.truth]
    advice = [Advice("If it is a label, name all the labels", ["labels"])] if takes_one else []
    for cell, count in missing.items():
        rows = counted(count, "row")
        source.note(f"The known answer {cell} was read as none, which leaves {rows} open.", *advice)


def choose_labels(game: Game, source: Source, given: Sequence[str]) -> dict[str, str]:
    """The game's labels and the given ones, by folded name. With neither, the rows' own."""
    labels = {fold(name): name for name in labels_of(game)}
    if len({fold(name) for name in given}) < len(given):
        raise SourceError(f"A label is given twice: {', '.join(given)}.")
    kind, had = game.kind, len(labels)
    if not labels and not given:
        cells = (row.truth for row in source.rows if row.truth)
        spellings = Counter(name for cell in cells for name in kind.labels_spelled(cell))
        # The sort is stable, so the commonest spelling of each label comes first and is kept.
        given = sorted((name for name, _ in spellings.most_common()), key=fold)
        given = [name for name in given if not _label_fault(name)]  # Their rows get rejected.
        given = [name for name in given if not kind.label_problems([name], guessed=True)]
        check_spellings(given, source.truth_from_folders)
        if not source.truth_from_folders:
            check_column(source.truth_column, given)
    for name in given:
        if fault := _label_fault(name):
            raise SourceError(f"{name!r} cannot be a label. {fault}")
        labels.setdefault(fold(name), " ".join(name.split()))
    if problems := kind.label_problems(given):
        raise SourceError(" ".join(problems))
    if new := [*labels.values()][had:]:
        try:
            check_more_labels(game, len(labels))
        except Refused as refusal:
            if len(labels) > MAX_LABELS:
                raise SourceError(str(refusal), Advice("Name the real ones", ["labels"])) from None
            raise SourceError(f"The game cannot gain {', '.join(new)}. {refusal}") from None
    return labels


def _label_fault(name: str) -> str:
    try:
        Label(name=name.strip()).clean_fields(exclude=["game"])
    except ValidationError as error:
        return " ".join(error.messages)
    return ""


def truth_reader(kind: Question) -> Callable[[SourceRow], str]:
    """A function that gives a row's known answer as a task stores it, or raises NotAnAnswer."""
    read = lru_cache(maxsize=4096)(kind.read)  # Most rows repeat a few cells.
    return lambda row: row.truth and read(row.truth, row.candidates)


def truth_checker(kind: Question) -> Callable[[SourceRow], str]:
    """A function that says why a row's known answer is no answer in this game, if it is not."""
    truth, labels = truth_reader(kind), list(kind.labels.values())
    is_label = lru_cache(maxsize=4096)(lambda name: len(resembling(name, labels)) == 1)

    def problem(row: SourceRow) -> str:
        try:
            truth(row)
        except NotAnAnswer as error:
            if unknown := [n[:100] for n in kind.labels_spelled(row.truth) if not is_label(n)]:
                cause = f"{unknown[0]!r} is not one of the labels ({some_of(labels, 20)})"
                return ". ".join([cause, *kind.label_problems(unknown[:1], guessed=True)])
            return f"its known answer is not usable: {str(error)[:300]}"
        return ""

    return problem


def choose_controls(
    game: Game,
    source: Source,
    new: list[SourceRow],
    existing: Existing,
    count: int | None,
    truth: Callable[[SourceRow], str],
) -> set[str]:
    """The ids of `count` rows for each label, or of all with a known answer if that is None.

    Existing controls come first, and then a hash of the id decides, so every run chooses the same.
    """
    were = existing.controls
    if count is None:
        return were | existing.answered | {row.name for row in new if row.truth}
    # Once there are rounds, whether a task is a control is part of the record.
    played = existing.rows and game.rounds.exists()
    fixed = {row.name for row in existing.rows} - existing.answered if played else set()
    by_label = defaultdict(list)
    for row in (*existing.rows, *new):
        try:
            if row.truth:
                by_label[stratum(truth(row))].append(row)
        except NotAnAnswer:  # Its task exists, and its label has been renamed since.
            continue

    def rank(row: SourceRow) -> bytes:
        return b"" if row.name in were else hashlib.sha256(row.name.encode()).digest()[:8]

    controls = were - {row.name for rows in by_label.values() for row in rows}
    misses_count = False
    for rows in by_label.values():
        chosen = [row.name for row in rows if row.name in fixed and row.name in were]
        for row in sorted(rows, key=rank):
            if len(chosen) >= count:
                break
            if row.name not in fixed and (row.name in were or _has_no_broken_image(source, row)):
                chosen.append(row.name)
        controls.update(chosen)
        misses_count |= len(chosen) != min(count, len(rows))
    if fixed and misses_count:
        kept = f"its tasks keep their roles, though you asked for {count} controls for each label"
        source.note(f"The game has been played, so {kept}.")
    return controls


def _has_no_broken_image(source: Source, row: SourceRow) -> bool:
    """A row that will be rejected must not take a control's place."""
    try:
        if row.image and not source.is_linked(row):
            check_picture(source, row)
    except ItemError:
        return False
    return True
