"""What an import would do: which rows are new, and which are controls."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from games.catalog.models import Game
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
from games.imports.sources import Source, SourceRow
from games.imports.updates import check_answers_alone, check_updates
from games.imports.warnings import control_warnings, place_warnings, unused_answer_warnings
from games.inference.questions.base import Question
from games.jobs.status import Progress, report_progress
from games.tables.errors import SourceError
from games.tasks.places import Place, hides_place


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
        switched = (self.controls ^ self.existing.controls) - {row.name for row in self.answered}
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
        check_answers_alone(game, source, new, existing)
        new = []
    if existing.updates:
        check_updates(game, kind, source, existing, update)
    hidden_places = sum(_hides_place(game, row) for row in source.rows)
    if hidden_places:
        new = list(_without_bare_places(game, source, new))
    new = list(_with_usable_truth(kind, source, new))
    truth = truth_reader(kind)
    chosen = choose_controls(game, source, new, existing, controls, truth)
    if not existing.rows:
        source.notes += control_warnings(kind, new, chosen, truth)
    elif controls is None:
        source.notes += unused_answer_warnings(game, existing, chosen)
    source.notes += place_warnings(game, source.rows, hidden_places)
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
