"""Simulated players, who play through the same functions as people."""

from collections.abc import Mapping
from datetime import timedelta
from random import Random
from typing import NamedTuple

from django.utils import timezone

from games.catalog.models import Game
from games.evaluation.crowd import Person, simulated_task
from games.inference.state import Outcome
from games.players.models import Player
from games.players.names import ANIMALS
from games.rounds.answering import record_answer
from games.rounds.dealing import deal_round

SIMULATED = "Simulated"
FAINT_DIFFICULTY = 0.06


class Subject(NamedTuple):
    """What a picture really shows."""

    shape: str
    faint: bool


class Visitors:
    """`subjects` is by task name."""

    def __init__(self, game: Game, subjects: Mapping[str, Subject], rng: Random) -> None:
        self.game, self.subjects, self.rng = game, subjects, rng
        self.now, self.visits = timezone.now() - timedelta(hours=12), 0
        self.keys = {name: key for key, name in game.label_names.items()}
        self.items = {
            name: simulated_task(shape, list(self.keys), FAINT_DIFFICULTY * faint, self.rng)
            for name, (shape, faint) in subjects.items()
        }

    def visit(self, person: Person) -> None:
        """A new player comes a little after the last, and plays at most their rounds."""
        self.visits += 1
        self.now += timedelta(minutes=self.rng.uniform(1, 8))
        name = f"{SIMULATED} {self.rng.choice(ANIMALS.split())} {self.visits}"
        player = Player.objects.create(name=name)
        Player.objects.filter(pk=player.pk).update(joined_at=self.now)
        for _ in range(person.rounds):
            if not (round := deal_round(self.game, player, self.now, self.rng)):
                return
            today = person.in_round(self.rng)
            cards = round.cards.order_by("position").values_list("position", "task__name")
            for position, task in cards:
                shape = today.answer(self.items[task], list(self.keys), self.rng)
                slowness = 1 if self.subjects[task].faint else 0.3
                self.now += timedelta(seconds=0.8 + self.rng.lognormvariate(slowness, 0.4))
                record_answer(round, position, Outcome.ANSWERED, self.keys[shape], self.now)
