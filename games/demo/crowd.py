"""Simulated players, who play through the same functions as people."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from random import Random
from typing import NamedTuple

from games.catalog.models import Game
from games.evaluation.crowd import Person, SimulatedTask, simulated_task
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


@dataclass
class Visitors:
    game: Game
    subjects: Mapping[str, Subject]  # The keys are the tasks' names.
    rng: Random
    now: datetime
    visits: int = 0
    items: dict[str, SimulatedTask] = field(init=False)

    def __post_init__(self) -> None:
        shapes = list(self.game.label_names.values())
        self.items = {
            name: simulated_task(shape, shapes, FAINT_DIFFICULTY * faint, self.rng)
            for name, (shape, faint) in self.subjects.items()
        }

    def visit(self, person: Person) -> None:
        """A new player comes a little after the last, and plays at most their rounds."""
        self.visits += 1
        self.now += timedelta(minutes=self.rng.uniform(1, 8))
        name = f"{SIMULATED} {self.rng.choice(ANIMALS.split())} {self.visits}"
        player = Player.objects.create(name=name)
        Player.objects.filter(pk=player.pk).update(joined_at=self.now)
        keys = {name: key for key, name in self.game.label_names.items()}
        for _ in range(person.rounds):
            if not (round := deal_round(self.game, player, self.now, self.rng)):
                return
            today = person.in_round(self.rng)
            for position, task in round.cards.order_by("position").values_list(
                "position", "task__name"
            ):
                shape = today.answer(self.items[task], list(keys), self.rng)
                seconds = 0.8 + self.rng.lognormvariate(
                    1 if self.subjects[task].faint else 0.3, 0.4
                )
                self.now += timedelta(seconds=seconds)
                record_answer(round, position, Outcome.ANSWERED, keys[shape], self.now)
