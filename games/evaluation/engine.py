"""A game in memory, dealt and settled by the same code as a live one."""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from random import Random
from typing import NamedTuple

from games.inference.dealing import RECENT_ROUNDS, PoolEntry
from games.inference.rules.base import Rule
from games.inference.solving import settle_round
from games.inference.state import (
    OPEN_POOL,
    Knowledge,
    Outcome,
    PlayedCard,
    PlayedRound,
    TaskState,
    Weighing,
)

seq_of = attrgetter("seq")


class PastRound(NamedTuple):
    tasks: list[int]  # The id of each card's task, in order.
    played: PlayedRound
    weighing: Weighing


@dataclass(slots=True)
class Pool:
    """Tasks in line, from `places[head]` on."""

    places: list[PoolEntry] = field(default_factory=list)
    head: int = 0

    def add(self, place: PoolEntry) -> None:
        insort(self.places, place, self.head, key=seq_of)

    def remove(self, place: PoolEntry) -> None:
        # Tasks leave near the head, so moving those before it is far quicker than those after.
        index = self.index(place.seq)
        self.places[self.head + 1 : index + 1] = self.places[self.head : index]
        self.head += 1

    def index(self, seq: int) -> int:
        return bisect_left(self.places, seq, self.head, key=seq_of)


@dataclass(slots=True)
class MemoryLine:
    """One player's Line. Rounds are played one at a time, and each player has their own device."""

    pools: defaultdict[str, Pool]
    rounds: list[PastRound]
    meetings: dict[int, int] = field(default_factory=dict)
    cursors: dict[str, int] = field(default_factory=dict)

    def page(self, pool: str, start: int, size: int, only_free: bool = False) -> list[PoolEntry]:
        first = self.pools[pool].index(start)
        return self.pools[pool].places[first : first + size]

    def last_seqs(self, pools: Sequence[str]) -> dict[str, int]:
        held = ((name, self.pools[name]) for name in pools)
        return {name: pool.places[-1].seq for name, pool in held if pool.head < len(pool.places)}

    def seen_on_device(self, places: Sequence[PoolEntry]) -> Collection[int]:
        return ()

    def recent_players(self) -> int:
        return len({past.played.player for past in self.rounds[-RECENT_ROUNDS:]})


class Engine:
    """`known_labels` has every task in the order of the line, with "" for an open one.

    A player in `repertoires` is a recorded one, who has one answer to each of those tasks. They
    are dealt no other task, and no control a second time.
    """

    def __init__(
        self,
        rule: Rule,
        known_labels: Mapping[int, str],
        rng: Random,
        repertoires: Mapping[int, Collection[int]] | None = None,
    ) -> None:
        self.rule, self.rng, self.known = rule, rng, Knowledge()
        self.tasks = {pk: TaskState.imported(label) for pk, label in known_labels.items()}
        self.places = {pk: PoolEntry(pk, seq) for seq, pk in enumerate(self.tasks, 1)}
        self.open = sum(not label for label in known_labels.values())
        self.rounds: list[PastRound] = []
        self.pools: defaultdict[str, Pool] = defaultdict(Pool)
        self.lines: dict[int, MemoryLine] = {}
        self.recorded = set(repertoires or ())
        # By task, the pools that it stands in: everyone's, and each recorded player's own.
        self.audience = {pk: [self.pools] for pk in self.tasks}
        for player, repertoire in (repertoires or {}).items():
            self.lines[player] = MemoryLine(defaultdict(Pool), self.rounds)
            for pk in repertoire:
                self.audience[pk].append(self.lines[player].pools)
        for pk, task in self.tasks.items():
            self.move(pk, "", task.pool)

    def move(self, pk: int, old_pool: str, new_pool: str) -> None:
        for pools in self.audience[pk]:
            if old_pool:
                pools[old_pool].remove(self.places[pk])
            if new_pool:
                pools[new_pool].add(self.places[pk])

    def play(self, player: int, answer: Callable[[int], str]) -> bool:
        """One round, with `answer` giving each task's label. False if there was none to deal."""
        if player not in self.lines:
            self.lines[player] = MemoryLine(self.pools, self.rounds)
        line = self.lines[player]
        hand = self.rule.deal(line, line.cursors, player, self.known, self.rng)
        if not hand.tasks:
            return False
        if player in self.recorded:
            hand = hand._replace(rechecks=())
        ids = hand.shuffled(self.rng)
        cards = [
            PlayedCard(
                self.tasks[pk],
                control=pk not in hand.tasks,
                outcome=Outcome.ANSWERED,
                label=answer(pk),
                recheck=pk in hand.rechecks,
            )
            for pk in ids
        ]
        old_pools = [card.task.pool for card in cards]
        played = PlayedRound(len(self.rounds) + 1, player, cards, hand.controls_due)
        self.rounds.append(PastRound(ids, played, settle_round(self.rule, played, self.known)))
        for pk, old_pool in zip(ids, old_pools, strict=True):
            task, place = self.tasks[pk], self.places[pk]
            line.meetings[pk] = line.meetings.get(pk, 0) + 1
            place.needs, place.top = task.needs, task.top
            if task.pool != old_pool:
                self.open -= old_pool == OPEN_POOL
                self.move(pk, old_pool, task.pool)
        return True
