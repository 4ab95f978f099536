"""Deriving a game's state again from its record, and finding where the stored one differs."""

from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from django.db.models import Model

from games.catalog.models import Game
from games.db.rows import batches, read_rows, unconverted
from games.inference.decisions import decided
from games.inference.solving import settle_round
from games.inference.state import (
    Knowledge,
    PlayedCard,
    PlayedRound,
    PlayerState,
    TaskState,
    Weighing,
)
from games.players.knowledge import load_crowd
from games.players.models import PLAYER_FIELDS, Crowd, Participant
from games.rounds.models import Card, Round
from games.tasks.models import TASK_FIELDS, Task

ROUNDS_AT_ONCE = 2000


class Difference(NamedTuple):
    model: type[Model]
    pk: int
    stored: Any
    rebuilt: Any


@dataclass
class Ids:
    """A part of a game: some of its tasks, participants and closed rounds."""

    tasks: set[int] = field(default_factory=set)
    participants: set[int] = field(default_factory=set)
    rounds: set[int] = field(default_factory=set)

    @classmethod
    def of(cls, game: Game) -> Self:
        parts = game.tasks, game.participants, game.rounds.exclude(number=None)
        return cls(*(set(rows.values_list("pk", flat=True)) for rows in parts))


class Rebuild:
    """A game's state as its record gives it, held in memory.

    To see what a change would do, give a game with unsaved settings, other `truths` by task id, or
    other `excluded` flags by participant id.
    """

    def __init__(
        self,
        game: Game,
        truths: dict[int, str] | None = None,
        excluded: dict[int, bool] | None = None,
    ) -> None:
        self.game, self.truths, self.excluded = game, truths or {}, excluded or {}
        self.last_decision = 0
        self.tasks: dict[int, TaskState] = {}
        self.known = Knowledge()
        self.rounds: dict[int, Weighing] = {}
        self.replayed = 0

    def catch_up(self, last: int) -> Ids:
        """Replay the record up to round number `last`, and return what that touched."""
        touched, rule, first = Ids(), self.game.rule, not self.tasks
        new = self.game.decisions.filter(pk__gt=self.last_decision, after_round__lte=last)
        columns = ["after_round", "pk", "task", "task__truth", "verb", "label"]
        decisions = deque(new.order_by("pk").values_list(*columns))

        def decide_before(number: int) -> None:
            while decisions and decisions[0][0] < number:
                _, self.last_decision, task, truth, verb, label = decisions.popleft()
                truth = self.truths.get(task, truth)
                state = self.tasks[task] = self.state(task, truth)
                after = decided(rule.question, state, truth, verb, label)
                for name in TASK_FIELDS:  # In place, because later cards already hold this state.
                    setattr(state, name, getattr(after, name))
                touched.tasks.add(task)

        while self.replayed < last:
            numbers = (self.replayed + 1, min(last, self.replayed + ROUNDS_AT_ONCE))
            rounds = self.game.rounds.filter(number__range=numbers)
            hands = defaultdict(list)
            cards = Card.objects.filter(round__in=rounds, duplicate=False)
            columns = ["round", "task", "task__truth", *PlayedCard._fields[1:]]
            in_order = cards.order_by("round", "position").values_list(*columns)
            for round_id, task_id, truth, *play in unconverted(in_order):
                self.tasks[task_id] = state = self.state(task_id, truth)
                hands[round_id].append(PlayedCard(state, *play))
                touched.tasks.add(task_id)
            players = self.game.participants.filter(player__in=rounds.values("player"))
            keys = {player: row for player, *row in players.values_list("player", "pk", "excluded")}
            for pk, number, player, due, unreached in rounds.order_by("number").values_list(
                "pk", "number", "player", "controls_due", "controls_unreached"
            ):
                assert number is not None
                decide_before(number)
                key, excluded = keys[player]
                played = PlayedRound(
                    number,
                    key,
                    hands[pk],
                    due,
                    unreached,
                    player_excluded=self.excluded.get(key, bool(excluded)),
                    closed_under_0_1=number <= self.game.first_release_rounds,
                )
                self.rounds[pk] = settle_round(rule, played, self.known)
                touched.participants.add(key)
                touched.rounds.add(pk)
            self.replayed = numbers[1]
        decide_before(last + 1)
        # Solving a task teaches such a rule about everyone who answered it.
        if rule.learns and not first:
            for ids in batches(list(touched.tasks)):
                answers = Card.objects.filter(task__in=ids, control=False)
                voters = self.game.participants.filter(player__in=answers.values("player"))
                touched.participants.update(voters.values_list("pk", flat=True))
        return touched

    def state(self, task_id: int, truth: str) -> TaskState:
        return self.tasks.get(task_id) or TaskState.imported(self.truths.get(task_id, truth))

    def differences(self, among: Ids) -> Iterator[Difference]:
        """Compare with the stored rows that have these ids, and with the stored crowd."""
        for pk, truth, *stored in read_rows(Task, ["truth", *TASK_FIELDS], among.tasks):
            rebuilt = self.state(pk, truth)
            if (state := TaskState(*stored)) != rebuilt:
                yield Difference(Task, pk, state, rebuilt)

        if (crowd := load_crowd(self.game)) != self.known.crowd:
            yield Difference(Crowd, self.game.pk, crowd, self.known.crowd)

        for pk, *stored in read_rows(Participant, PLAYER_FIELDS, among.participants):
            if PlayerState(*stored) != self.known.players[pk]:
                yield Difference(Participant, pk, PlayerState(*stored), self.known.players[pk])

        for pk, *stored in read_rows(Round, Weighing._fields, among.rounds):
            if Weighing(*stored) != self.rounds[pk]:
                yield Difference(Round, pk, Weighing(*stored), self.rounds[pk])
