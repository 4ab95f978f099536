"""Which names a game's labels may have, and which labels may be deleted."""

from functools import partial
from typing import NamedTuple

from django.db.models import Max, QuerySet

from games.catalog.models import Game, Label, locked_game
from games.db.transactions import snapshot
from games.design.changes import LABELS_FIXED, has_fixed_labels
from games.rounds.models import Card
from games.tables.names import fold


class Search(NamedTuple):
    """Whether any task or card had a label, when the game was as `game` has it."""

    game: Game
    in_tasks: bool
    in_cards: bool


def twins(names: list[str]) -> list[str]:
    seen: dict[str, str] = {}
    problems = []
    for name in names:
        if fold(name) in seen:
            problems.append(
                f"“{seen[fold(name)]}” and “{name}” are the same label: "
                "case, spacing and Unicode form do not tell labels apart."
            )
        seen[fold(name)] = name
    return problems


def name_problems(game: Game, names: list[str]) -> list[str]:
    """Why these cannot be the names of all the game's labels."""
    return twins(names) + game.kind.label_problems(names)


def uses(game: Game, label: Label, rows: QuerySet, field: str = "label") -> bool:
    likely = rows.filter(**{f"{field}__contains": label.key}).values_list(field, flat=True)
    answers = likely.distinct().iterator(100)
    return any(label.key in game.kind.labels_in(answer) for answer in answers)


def search_for(label: Label) -> Search:
    """It reads every task and answer, so it takes no lock."""
    with snapshot():
        game = Game.objects.get(pk=label.game_id)
        used, tasks = partial(uses, game, label), game.tasks.all()
        if used(tasks, "truth") or used(tasks):
            return Search(game, True, False)
        return Search(game, False, used(Card.objects.filter(round__game=game)))


def why_kept(label_id: int | None, search: Search | None = None) -> list[str]:
    """Given an earlier search, this reads only the tasks and answers since then."""
    if not (label := Label.objects.filter(pk=label_id).first()):  # type: ignore[misc]
        return []
    # The caller's transaction keeps the lock, so no round is dealt before the label is gone.
    with locked_game(label.game_id) as game:
        used, tasks = partial(uses, game, label), game.tasks.all()
        cards = Card.objects.filter(round__game=game)
        if search and search.game.changed_at == game.changed_at:
            tasks = tasks.filter(revision__gt=search.game.revision)
            later = game.rounds.filter(number__gt=search.game.rounds_closed)
            cards = Card.objects.filter(round__in=later)

        if has_fixed_labels(game):
            reason = LABELS_FIXED
        elif (search and search.in_tasks) or used(tasks, "truth") or used(tasks):
            reason = "some tasks have that label"
        elif used(game.decisions.all()):
            reason = "a reviewer has given it to a task"
        elif used(game.checks.all()) or used(game.checks.all(), "players_label"):
            reason = "an audit uses it"
        elif game.rounds.filter(number=None).exists():
            reason = "a round that offers it is open: pause the game and wait 10 minutes"
        elif (search and search.in_cards) or used(cards):
            reason = "players have given it as an answer"
        else:
            return []
    return [f"“{label}” cannot be deleted, because {reason}. You can rename it."]


def next_position(game: Game) -> int:
    last = game.labels.aggregate(last=Max("position"))["last"]
    return 0 if last is None else int(last) + 1
