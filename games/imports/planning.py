"""What an import would do: which rows are new, which are controls, and what to warn of."""

import random
from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import cached_property

from django.template.defaultfilters import pluralize

from games.catalog.models import Game
from games.imports.existing_tasks import Existing, compare_with_game
from games.imports.known_answers import (
    choose_controls,
    choose_labels,
    truth_reader,
    with_usable_truth,
)
from games.imports.pictures import Pictures
from games.imports.sources import Source, SourceRow
from games.inference.questions.base import Question
from games.inference.state import NONE
from games.jobs.status import Progress, report_progress
from games.tables.errors import Advice, Note, SourceError
from games.tasks.places import Place, hides_place


@dataclass
class Plan:
    game: Game  # It is unsaved if it is new.
    source: Source
    labels: dict[str, str]  # The game's own labels and the new ones, by their folded names.
    existing: Existing
    new: list[SourceRow]  # These are in the order of play.
    controls: set[str]  # The ids of the new and existing rows that are to be controls.
    hidden_places: int  # This many rows have a place that players will not see.
    changed_settings: list[str] = field(default_factory=list)  # These fields of `game` get saved.

    @cached_property
    def pictures(self) -> Pictures:
        return Pictures(self.game, self.source)

    @property
    def recast(self) -> list[SourceRow]:
        """The existing rows that are to become controls, or to stop being controls."""
        switched = self.controls ^ self.existing.controls
        return [row for row in self.existing.rows if row.name in switched]


def plan_import(
    game: Game,
    source: Source,
    labels: Sequence[str] = (),
    controls: int | None = None,
    progress: Progress = report_progress,
) -> Plan:
    """`controls` is how many known answers of each label to keep as controls. None keeps all."""
    for column in source.hidden_columns:
        if column in game.shown_columns:
            raise SourceError(
                f"The game shows the column {column!r} to players, "
                "so it cannot hold the known answers or files' paths."
            )
    all_labels = choose_labels(game, source, labels)
    # New labels have no keys yet, so all get temporary ones.
    kind = replace(game.kind, labels={str(n): name for n, name in enumerate(all_labels.values())})
    new, existing = compare_with_game(game, source, progress)
    hidden_places = sum(_hides_place(game, row) for row in source.rows)
    if hidden_places:
        new = list(_without_bare_places(game, source, new))
    new = list(with_usable_truth(kind, source, new))
    truth = truth_reader(kind)
    chosen = choose_controls(game, source, new, existing, controls, truth)
    if not existing.rows:
        source.notes += _control_warnings(kind, new, chosen, truth)
    source.notes += _place_warnings(game, source.rows, hidden_places)
    random.Random(game.slug).shuffle(new)
    return Plan(game, source, all_labels, existing, new, chosen, hidden_places)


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
            f"Players do not see the place of {hidden:,} row{pluralize(hidden)}, "
            "because each also has another item.",
            Advice("You can show it", ["show-place"]),
        )
    elif shown := sum(Place.name in row.items for row in rows):
        grid = "" if game.tile_url else " Its map is a plain grid, as the game has no tile address."
        yield Note(f"Players see the place of {shown:,} row{pluralize(shown)}.{grid}")
