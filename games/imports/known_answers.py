"""What an import makes of the rows' known answers: the game's labels, and its controls."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

from django.core.exceptions import ValidationError

from games.catalog.models import MAX_LABELS, Game, Label
from games.design.changes import Refused, check_more_labels
from games.imports.existing_tasks import Existing
from games.imports.pictures import check_picture
from games.imports.sources import Source, SourceRow
from games.inference.questions.base import NotAnAnswer, Question
from games.inference.state import stratum
from games.tables.errors import Advice, Note, SourceError
from games.tables.names import fold
from games.tasks.items import ItemError


def labels_of(game: Game) -> list[str]:
    return list(game.labels.values_list("name", flat=True)) if game.pk else []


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


def with_usable_truth(kind: Question, source: Source, rows: list[SourceRow]) -> Iterator[SourceRow]:
    """Reject the rows whose known answer is no answer in this game, and give the others."""
    truth, labels = truth_reader(kind), list(kind.labels.values())
    known, listed = set(map(fold, labels)), ", ".join(labels[:20] + ["..."] * (len(labels) > 20))
    for row in rows:
        try:
            truth(row)
            yield row
        except NotAnAnswer as error:
            cause = f"its known answer is not usable: {str(error)[:300]}"
            if unknown := [n[:100] for n in kind.labels_spelled(row.truth) if fold(n) not in known]:
                cause = f"{unknown[0]!r} is not one of the labels ({listed})"
                cause = ". ".join([cause, *kind.label_problems(unknown[:1], guessed=True)])
            source.reject(row, cause, "truth")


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
        return were | {row.name for row in new if row.truth}
    # Once there are rounds, whether a task is a control is part of the record.
    played = existing.rows and game.rounds.exists()
    fixed = {row.name for row in existing.rows} if played else set()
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
        source.notes.append(Note(f"The game has been played, so {kept}."))
    return controls


def _has_no_broken_image(source: Source, row: SourceRow) -> bool:
    """A row that will be rejected must not take a control's place."""
    try:
        if row.image and not source.is_linked(row):
            check_picture(source, row)
    except ItemError:
        return False
    return True
