"""Which of the changes that rows would make to the game's tasks are allowed."""

from collections.abc import Sequence

from games.catalog.models import Game
from games.catalog.plurals import counted
from games.db.rows import batches
from games.imports.existing_tasks import Existing
from games.imports.known_answers import truth_checker
from games.imports.sources import Source, SourceRow
from games.inference.questions.base import Question
from games.tables.errors import Advice, SourceError, some_of
from games.tasks.adding import not_recastable

MET_CONTROL = (
    "it is a control with another answer, and players have met it: "
    "correct it on its page in the admin, which shows the effect first"
)


def check_updates(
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


def check_answers_alone(
    game: Game, source: Source, new: Sequence[SourceRow], existing: Existing
) -> None:
    """A table with no items must be about the game's tasks, and can add none."""
    assert source.lack_of_items
    # A column that the game does not know may hold the texts of another set of tasks.
    if not existing.rows or {*source.columns} - {source.truth_column, *game.columns}:
        raise source.lack_of_items
    for row in new:
        source.reject(row, "the game has no task with this id", "id")
