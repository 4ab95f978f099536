"""What a designer should know of the controls and the places that an import gives."""

from collections.abc import Callable, Iterator, Sequence, Set

from games.catalog.models import Game
from games.catalog.plurals import counted
from games.imports.existing_tasks import Existing
from games.imports.sources import SourceRow
from games.inference.questions.base import Question
from games.inference.state import NONE
from games.tables.errors import Advice, Note
from games.tasks.places import Place


def control_warnings(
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


def place_warnings(game: Game, rows: Sequence[SourceRow], hidden: int) -> Iterator[Note]:
    if hidden:
        yield Note(
            f"Players do not see the place of {counted(hidden, 'row')}, "
            "because each also has another item.",
            Advice("You can show it", ["show-place"]),
        )
    elif shown := sum(Place.name in row.items for row in rows):
        grid = "" if game.tile_url else " Its map is a plain grid, as the game has no tile address."
        yield Note(f"Players see the place of {counted(shown, 'row')}.{grid}")


def unused_answer_warnings(game: Game, existing: Existing, controls: Set[str]) -> Iterator[Note]:
    if unused := sum(bool(row.truth) and row.name not in controls for row in existing.rows):
        text = f"Known answers stay unused for {counted(unused, 'task')} that an earlier import"
        text += " left open."
        if game.rounds.exists():
            yield Note(text)
        else:
            yield Note(text, Advice("To switch them, give a number of controls", ["controls"]))
