"""Which tasks are in play for a player. The live game and the simulator both deal through this.

The cost of a deal does not grow with the game: a player has a cursor in each pool, and a deal reads
a page of the pool from there.
"""

from collections import deque
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import dropwhile, filterfalse, islice
from random import Random
from typing import NamedTuple, Protocol

from games.inference.state import OPEN_POOL, expert_pool, is_promoted, promoted_pool

RECENT_ROUNDS = 60  # Their players are the crowd that is there.
TASKS_PER_PLAYER = 5
OFFERS = 24  # A rule chooses among so many tasks. It is also the fewest that are in play.
MOST_IN_PLAY = 300
CONTROL_PAGE = 40
MAX_PAGES = 8
MOST_MEETINGS = 30_000  # A card counts them in a small integer.


@dataclass(slots=True)
class PoolEntry:
    """A task, as it stands in its pool."""

    id: int
    seq: int  # Its number in line.
    needs: int = 0  # The careful answers that would solve it, or 0 before its first answer.
    out: int = 0  # How many open rounds hold it.
    top: float = 0.0  # Its highest score.


class Line(Protocol):
    """A game's pools, in a database or in memory, for one player. Lessons are left out."""

    meetings: dict[int, int]  # How often the player has met each task, of the pages read so far.

    def page(self, pool: str, start: int, size: int, only_free: bool = False) -> list[PoolEntry]:
        """The first tasks from seq `start` on. `only_free` may leave out those that are taken."""

    def last_seqs(self, pools: Sequence[str]) -> Mapping[str, int]:
        """Of those pools that have a task."""

    def seen_on_device(self, entries: Sequence[PoolEntry]) -> Collection[int]:
        """The ids of those that an earlier player on the same device has met."""

    def recent_players(self) -> int:
        """How many different players the last RECENT_ROUNDS closed rounds had."""


class Hand(NamedTuple):
    tasks: list[int]
    controls: list[int]
    controls_due: int
    rechecks: Sequence[int] = ()  # Controls that the player has met before.

    def shuffled(self, rng: Random) -> list[int]:
        cards = [*self.tasks, *self.controls, *self.rechecks]
        rng.shuffle(cards)
        return cards


def tasks_in_play(players: int) -> int:
    """Few enough that the crowd's answers meet, and enough that nobody can steer what they get."""
    return max(OFFERS, min(MOST_IN_PLAY, TASKS_PER_PLAYER * players))


def nearest_first(entries: list[PoolEntry]) -> list[PoolEntry]:
    return sorted(entries, key=lambda entry: (not entry.needs, entry.needs))


class Pools:
    """One deal's view of a game. It moves the player's `cursors` past the tasks that they have met.

    A task without answers needs `agreeing` of them. Each of `labels` has its own pools of controls.
    """

    def __init__(
        self, line: Line, cursors: dict[str, int], labels: Sequence[str], agreeing: int, rng: Random
    ) -> None:
        self.line, self.cursors, self.rng = line, cursors, rng
        self.labels, self.agreeing = labels, agreeing
        self.last_seqs: Mapping[str, int] | None = None

    def open_tasks(self, count: int) -> list[PoolEntry]:
        """Tasks to choose `count` from, drawn at random. There are fewer only near the end."""
        in_play = max(count, tasks_in_play(self.line.recent_players()))
        leftovers: list[PoolEntry] = []
        taken: list[PoolEntry] = []
        # A page also holds tasks that the player has met, which wait for other players.
        pages = self.unseen_pages(OPEN_POOL, min(MOST_IN_PLAY, 2 * in_play))
        # Pages before the first unseen task do not count, as the cursor passes them for good.
        for unseen in islice(dropwhile(lambda page: not page, pages), MAX_PAGES):
            free = list(islice(filterfalse(self.surplus, unseen), in_play))
            if len(leftovers) + len(free) >= count:
                offers = self.draw(free, count - len(leftovers))
                # Leftovers of earlier pages must be dealt now, or they would hold the cursor back.
                return (leftovers + nearest_first(offers))[:count] if leftovers else offers
            leftovers += free
            taken += filter(self.surplus, unseen)
        # Tasks that are out with enough players are dealt only if no other is left.
        self.rng.shuffle(taken)
        return leftovers or sorted(taken, key=self.surplus)[:count]

    def draw(self, entries: list[PoolEntry], count: int) -> list[PoolEntry]:
        """At least `count` of them. Those that this device has seen only make up that number."""
        familiar = self.line.seen_on_device(entries)
        new = [entry for entry in entries if entry.id not in familiar]
        if len(new) < count:
            return (new + nearest_first([p for p in entries if p.id in familiar]))[:count]
        return self.rng.sample(new, min(len(new), max(OFFERS, count)))

    def surplus(self, entry: PoolEntry) -> int:
        """How many more players than it needs would hold the task, with this one."""
        return max(0, entry.out + 1 - (entry.needs or self.agreeing))

    def controls(self, count: int, pools: Sequence[Callable[[str], str]]) -> list[int]:
        """Controls that the player has not met, each from the first of these pools that has one."""
        return self.by_label(
            count, lambda label: (pk for pool in pools for pk in self.unseen_controls(pool(label)))
        )

    def rechecks(self, count: int) -> list[int]:
        """Controls that the player has met, those met least often first."""
        return self.by_label(count, self.seen_controls)

    def by_label(self, count: int, tasks_of: Callable[[str], Iterator[int]]) -> list[int]:
        """Labels take turns, in a random order, until there are enough tasks or none is left.

        Drawing tasks directly would follow the labels' shares, and a player who always gives the
        commonest label would pass most controls.
        """
        order = self.rng.sample(self.labels, len(self.labels)) if count else []
        sources = {label: tasks_of(label) for label in order}  # A label may have several turns.
        picked: list[int] = []
        turns = deque(order)
        while turns and len(picked) < count:
            label = turns.popleft()
            if (task := next(sources[label], None)) is not None:
                picked.append(task)
                turns.append(label)
        return picked

    def unseen_controls(self, pool: str) -> Iterator[int]:
        for unseen in islice(self.unseen_pages(pool, CONTROL_PAGE), MAX_PAGES // 2):
            ids, familiar = [entry.id for entry in unseen], self.line.seen_on_device(unseen)
            self.rng.shuffle(ids)
            yield from sorted(ids, key=familiar.__contains__)

    def seen_controls(self, label: str) -> Iterator[int]:
        pools = expert_pool(label), promoted_pool(label)
        ids = [entry.id for pool in pools for entry in self.page(pool, 0, CONTROL_PAGE)]
        meetings = self.line.meetings
        seen = [pk for pk in ids if 0 < meetings.get(pk, 0) < MOST_MEETINGS]
        self.rng.shuffle(seen)
        yield from sorted(seen, key=meetings.__getitem__)

    def unseen_pages(self, pool: str, size: int) -> Iterator[list[PoolEntry]]:
        """The tasks that the player has not met, on each page of the pool from the cursor on."""
        start, at_cursor = self.cursors.get(pool, 0), True
        while True:
            # In a burst, thousands of tasks in a row are out with as many players as they need.
            entries = self.page(pool, start, size, only_free=pool == OPEN_POOL and not at_cursor)
            met = self.line.meetings
            unseen = [entry for entry in entries if entry.id not in met]
            is_last = len(entries) < size
            if entries:
                start = entries[-1].seq + 1
            if at_cursor:
                self.move_cursor(pool, unseen[0].seq if unseen else start, is_last and not unseen)
                at_cursor = not unseen
            yield unseen
            if is_last:
                return
            size = MOST_IN_PLAY

    def page(self, pool: str, start: int, size: int, only_free: bool = False) -> list[PoolEntry]:
        if pool == OPEN_POOL:
            return self.line.page(pool, start, size, only_free)
        if self.last_seqs is not None and self.last_seqs.get(pool, -1) < start:
            return []
        entries = self.line.page(pool, start, size)
        if not entries and self.last_seqs is None:
            # This player may be past every pool, and a game has two for each label.
            pools = [*map(expert_pool, self.labels), *map(promoted_pool, self.labels)]
            self.last_seqs = self.line.last_seqs(pools)
        return entries

    def move_cursor(self, pool: str, seq: int, used_up: bool) -> None:
        if is_promoted(pool):
            # Tasks keep their seq when promoted. Those still to come are all seen below the open
            # cursor, and may be unseen above it.
            frontier = self.cursors.get(OPEN_POOL, 0)
            seq = frontier if used_up else min(seq, frontier)
        self.cursors[pool] = seq
