"""Ending a game whose players can take it no further, by accepting the labels that lead."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from django.db.models import Exists, OuterRef, QuerySet

from games.aggregation.models import Decision
from games.aggregation.recompute import TASKS_AT_ONCE, store
from games.aggregation.record import Difference
from games.catalog.models import Game, locked_game
from games.db.rows import batches
from games.db.transactions import give_way
from games.inference.decisions import Verb, decided
from games.inference.state import OPEN_POOL
from games.rounds.dealing import has_nothing_left
from games.rounds.models import Card
from games.rounds.queries import recent_player_ids
from games.tasks.models import Task

MOST_PREVIEWED = 5000


class Standstill(NamedTuple):
    players: int  # Those of the recent rounds.
    with_nothing_left: int

    @property
    def is_total(self) -> bool:
        return self.with_nothing_left == self.players > 0


@dataclass
class Preview:
    """What accepting would do. Only the first `examined` tasks are in the breakdown."""

    played: int
    examined: int = 0
    by_label: Counter[str] = field(default_factory=Counter)
    by_agreeing: Counter[int] = field(default_factory=Counter)  # By the leading label's votes.
    without_leader: int = 0

    @property
    def with_leader(self) -> int:
        return self.examined - self.without_leader


def standstill(game: Game) -> Standstill:
    recent = game.participants.filter(player__in=recent_player_ids(game), excluded=False)
    done = sum(has_nothing_left(game, player) for player in recent) if game.tasks_open else 0
    return Standstill(len(recent), done)


def played_open_tasks(game: Game) -> QuerySet[Task]:
    """A task that nobody has been shown has nothing to accept, so it stays open."""
    shown = Card.objects.filter(task=OuterRef("pk"), round__number__isnull=False)
    return game.tasks.filter(Exists(shown), pool=OPEN_POOL).order_by("seq")


def preview(game: Game) -> Preview:
    tasks, question = played_open_tasks(game), game.kind
    found = Preview(tasks.count())
    for scores, votes in tasks.values_list("scores", "votes")[:MOST_PREVIEWED]:
        found.examined += 1
        if label := question.clear_leader(scores):
            found.by_label[label] += 1
            found.by_agreeing[votes.get(label, 0)] += 1
        else:
            found.without_leader += 1
    return found


def accept_leading(game: Game) -> None:
    """A few tasks at a time, so that play can go on. It is safe to run again."""
    for ids in batches(played_open_tasks(game).values_list("pk", flat=True), TASKS_AT_ONCE):
        with locked_game(game.pk) as game:
            tasks = list(game.tasks.filter(pk__in=ids, pool=OPEN_POOL))
            changes = [
                Difference(Task, t.pk, t.state, decided(game.kind, t.state, t.truth, Verb.ACCEPT))
                for t in tasks
            ]
            store(game, changes)
            Decision.objects.bulk_create(
                Decision(game=game, task=task, verb=Verb.ACCEPT, after_round=game.rounds_closed)
                for task in tasks
            )
        give_way()


def forget_acceptance(game: Game) -> bool:
    """Take it out of the record, which then needs a recompute. False if there was none."""
    with locked_game(game.pk) as game:
        deleted, _ = game.decisions.filter(verb=Verb.ACCEPT).delete()
        if deleted:
            game.touch()
        return bool(deleted)
