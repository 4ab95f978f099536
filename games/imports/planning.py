"""What an import would do: which rows are new, which are controls, and what to warn of."""

import random
from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import dataclass, field, replace

from games.catalog.models import Game
from games.db.rows import batches
from games.imports.existing_tasks import Existing, compare_with_game
from games.imports.identity import identify
from games.imports.known_answers import (
    choose_controls,
    choose_labels,
    tidy_known_answers,
    truth_checker,
    truth_reader,
)
from games.imports.pictures import Pictures
from games.imports.sources import Source, SourceRow, counted
from games.inference.questions.base import Question
from games.inference.state import NONE
from games.jobs.status import Progress, report_progress
from games.tables.errors import Advice, Note, SourceError, some_of
from games.tasks.adding import not_recastable
from games.tasks.places import Place, hides_place

MET_CONTROL = (
    "it is a control with another answer, and players have met it: "
    "correct it on its page in the admin, which shows the effect first"
)


@dataclass
class Plan:
    game: Game  # It is unsaved if it is new.
    source: Source
    pictures: Pictures
    labels: dict[str, str]  # The game's own labels and the new ones, by their folded names.
    existing: Existing
    new: list[SourceRow]  # These are in the order of play.
    controls: set[str]  # The ids of the new and existing rows that are to be controls.
    hidden_places: int  # This many rows have a place that players will not see.
    changed_settings: list[str] = field(default_factory=list)  # These fields of `game` get saved.

    @property
    def recast(self) -> list[SourceRow]:
        """The existing rows that become controls or stop being so, to meet a number of controls."""
        switched = (self.controls ^ self.existing.controls) - self.existing.answered
        return [row for row in self.existing.rows if row.name in switched]

    @property
    def answered(self) -> list[SourceRow]:
        """The existing rows whose new known answer is to be a control's."""
        names = self.controls & self.existing.answered
        return [row for row in self.existing.rows if row.name in names]

    def changes(self) -> Iterator[str]:
        """What each update does, for a preview."""
        for name, update in self.existing.updates.items():
            is_new_control = name in self.controls and name not in self.existing.controls
            role = " It becomes a control." if is_new_control else ""
            yield f"{name[:200]}: {update.describe()}.{role}"


def plan_import(
    game: Game,
    source: Source,
    labels: Sequence[str] = (),
    controls: int | None = None,
    progress: Progress = report_progress,
    update: bool = False,
) -> Plan:
    """`controls` is how many known answers of each label to keep as controls. None keeps all.

    Without `update`, a row that would change its task is rejected with what it would change.
    """
    for column in source.hidden_columns:
        if column in game.shown_columns:
            raise SourceError(
                f"The game shows the column {column!r} to players, "
                "so it cannot hold the known answers or files' paths."
            )
    tidy_known_answers(game, source, labels)
    all_labels = choose_labels(game, source, labels)
    # New labels have no keys yet, so all get temporary ones.
    kind = replace(game.kind, labels={str(n): name for n, name in enumerate(all_labels.values())})
    pictures = Pictures(game, source)
    identify(game, source, pictures, progress)
    new, existing = compare_with_game(game, source, pictures, progress)
    if source.lack_of_items:
        # A column that the game does not know may hold the texts of another set of tasks.
        if not existing.rows or {*source.columns} - {source.truth_column, *game.columns}:
            raise source.lack_of_items
        for row in new:
            source.reject(row, "the game has no task with this id", "id")
        new = []
    if existing.updates:
        _check_updates(game, kind, source, existing, update)
    hidden_places = sum(_hides_place(game, row) for row in source.rows)
    if hidden_places:
        new = list(_without_bare_places(game, source, new))
    new = list(_with_usable_truth(kind, source, new))
    truth = truth_reader(kind)
    chosen = choose_controls(game, source, new, existing, controls, truth)
    if not existing.rows:
        source.notes += _control_warnings(kind, new, chosen, truth)
    elif controls is None:
        source.notes += _notes_on_unused_answers(game, existing, chosen)
    source.notes += _place_warnings(game, source.rows, hidden_places)
    random.Random(game.slug).shuffle(new)
    return Plan(game, source, pictures, all_labels, existing, new, chosen, hidden_places)


def _with_usable_truth(
    kind: Question, source: Source, rows: list[SourceRow]
) -> Iterator[SourceRow]:
    problem = truth_checker(kind)
    for row in rows:
        if cause := problem(row):
            source.reject(row, cause, "truth")
        else:
            yield row


def _check_updates(
    game: Game, kind: Question, source: Source, existing: Existing, allowed: bool
) -> None:
    """Reject the updates that cannot be made, and the others too unless they are `allowed`."""
    met = {name for some in batches(existing.answered) for name in not_recastable(game, some)}
    problem, impossible = truth_checker(kind), set()
    passed_over: set[str] = set()
    for row in existing.updating:
        update = existing.updates[row.name]
        cause = problem(row) if source.truth_column in update.cells else ""
        if not cause and row.name in met and row.name in existing.controls:
            cause = MET_CONTROL
        # Stored as a plain cell, an answer would never seem new again, and make no control.
        if not source.truth_column and (hidden := [*filter(game.hides, update.cells)]):
            cause = f"it changes {hidden[0]!r}, a column of known answers that is not read as one"
            passed_over.update(hidden)
        if cause:
            source.reject(row, cause, "truth")
            impossible.add(row.name)
    existing.drop(impossible)
    if passed_over:
        text = f"The game took its known answers from the column {min(passed_over)!r}."
        source.note(text, Advice("To use the new ones, choose it again", ["truth-column"]))
    if existing.updates and not allowed:
        _hold_updates(game, source, existing)
    if met := met - impossible:
        source.note(
            f"Players have met {counted(len(met), 'task')} with a new known answer. Past rounds "
            "are scored again with a new control, so points can change, and other labels too."
        )


def _hold_updates(game: Game, source: Source, existing: Existing) -> None:
    advice = Advice("To make these changes, import again", ["update"])
    if existing.answered and not game.hides(source.truth_column):
        # Once the game takes answers from a column, its filled cells would no longer seem new.
        raise SourceError(
            f"The column {source.truth_column!r} has known answers for "
            f"{counted(len(existing.answered), 'task')} of the game, which would become controls: "
            f"{some_of(sorted(existing.answered))}. Nothing was stored.",
            advice,
        )
    for row in existing.updating:
        source.reject(row, f"it would change {existing.updates[row.name].describe()}", "id")
    text = f"{counted(len(existing.updates), 'row')} would update the game's tasks, as listed."
    if existing.answered:
        text += " A task that gains a known answer would become a control."
    source.note(text, advice)
    existing.drop({*existing.updates})


def _notes_on_unused_answers(game: Game, existing: Existing, controls: Set[str]) -> Iterator[Note]:
    if unused := sum(bool(row.truth) and row.name not in controls for row in existing.rows):
        advice = Advice("To switch them, give a number of controls", ["controls"])
        yield Note(
            f"An earlier import left {counted(unused, 'task')} open that had a known answer, "
            "and this one does too.",
            *[] if game.rounds.exists() else [advice],
        )


def _hides_place(game: Game, row: SourceRow) -> bool:
    return hides_place(game, row.text, row.image, row.items)


def _without_bare_places(game: Game, source: Source, rows: list[SourceRow]) -> Iterator[SourceRow]:
    """A row that lacks its photo would show players the place that the other rows hide."""
    cause = "it has only a place, which players would see, though the other rows hide theirs"
    for row in rows:
        if Place.name in row.items and not _hides_place(game, row):
            source.reject(row, cause)
        else:
            yield row


def _control_warnings(
    kind: Question, rows: Sequence[SourceRow], controls: Set[str], truth: Callable[[SourceRow], str]
) -> Iterator[Note]:
    """Where tasks have candidates, the ways in which players could spot the controls or guess."""
    if not kind.per_task or not (control_rows := [row for row in rows if row.name in controls]):
        return
    sizes = {len(row.candidates) for row in control_rows}
    is_no = {truth(row) == NONE for row in control_rows}
    if sizes == {1} and len(is_no) == 1:
        given, lacking = ("No", "right") if is_no.pop() else ("Yes", "wrong")
        yield Note(
            f"Every control here is a {given}, so a player who always answers {given} passes "
            f"them all. Add controls whose link is {lacking}."
        )
    open_sizes = {len(row.candidates) for row in rows if row.name not in controls}
    if open_sizes and not open_sizes & sizes:
        yield Note(
            "No control here has as many candidates as an open task, so players can tell them "
            "apart by counting. Give controls and open tasks similar numbers of candidates."
        )


def _place_warnings(game: Game, rows: Sequence[SourceRow], hidden: int) -> Iterator[Note]:
    if hidden:
        yield Note(
            f"Players do not see the place of {counted(hidden, 'row')}, "
            "because each also has another item.",
            Advice("You can show it", ["show-place"]),
        )
    elif shown := sum(Place.name in row.items for row in rows):
        grid = "" if game.tile_url else " Its map is a plain grid, as the game has no tile address."
        yield Note(f"Players see the place of {counted(shown, 'row')}.{grid}")
