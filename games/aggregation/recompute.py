"""Replacing a game's stored state with the rebuilt one, while play goes on."""

import gc
import time
from collections.abc import Iterator
from contextlib import contextmanager
from random import shuffle
from threading import Lock
from types import SimpleNamespace

from django.db import connection
from django.db.models import Model

from games.aggregation.record import Difference, Ids, Rebuild
from games.aggregation.scoring import (
    cards_of_tasks,
    count_progress,
    mark_cards,
    result_of,
    solution,
)
from games.aggregation.signals import controls_requeued, game_recomputed
from games.catalog.models import Game, locked_game
from games.db.rows import batches, read_rows, update_rows
from games.db.transactions import LONGEST_SLEEP, snapshot
from games.inference.state import OPEN_POOL, Weighing
from games.players.knowledge import store_crowd
from games.players.models import PLAYER_FIELDS, Crowd, Participant
from games.rounds.models import Round
from games.tasks.models import TASK_FIELDS, Task

NEVER = 10**9

lock = Lock()
# One entry for each block that is running, in any thread. The first is the process's own setting.
thresholds_found: list[tuple[int, int, int]] = []

# So many are stored each time the game is locked. Tasks are slow, as their cards are paid again.
TASKS_AT_ONCE, ROWS_AT_ONCE = 500, 2000


@contextmanager
def without_full_collections() -> Iterator[None]:
    """A full collection would walk the whole rebuilt game and stop every thread, to find nothing.

    Blocks in different threads may overlap. The last one to end puts the process's setting back.
    """
    with lock:
        thresholds_found.append(gc.get_threshold())
        gc.set_threshold(*gc.get_threshold()[:2], NEVER)
    try:
        yield
    finally:
        with lock:
            gc.set_threshold(*thresholds_found.pop())


@without_full_collections()
def recompute(game_id: int) -> bool:
    """Rebuild unlocked, then store a little at a time. False if the settings or record changed."""
    with snapshot():
        if not (before := Game.objects.filter(pk=game_id).first()):
            return True
        rebuild = Rebuild(before)
        rebuild.catch_up(before.rounds_closed)
    with snapshot():  # Catch up again, so that the first locked step has little to replay.
        if not (now := Game.objects.filter(pk=game_id, changed_at=before.changed_at).first()):
            return False
        rebuild.catch_up(now.rounds_closed)
        plan = steps(now)

    # A setting of the question can change which answers are right while every label stays.
    marks_may_differ = any(each.affects_scoring for each in now.kind.settings().values())
    resume = 0.0
    for step in plan:
        found = [d for d in rebuild.differences(step) if d.model is not Crowd]
        to_mark = step.tasks & rebuild.tasks.keys() if marks_may_differ else set()
        if not found and not to_mark and step != Ids():
            continue
        if not connection.in_atomic_block:
            time.sleep(max(0, resume - time.monotonic()))
        with locked_game(game_id) as game:
            started = time.monotonic()
            if game.changed_at != before.changed_at:
                return False
            # Play goes on from rows that are not yet right, so each step also mends what it wrote.
            late = rebuild.catch_up(game.rounds_closed)
            afresh = {Task: late.tasks, Participant: late.participants, Round: late.rounds}
            found = [d for d in found if d.pk not in afresh[d.model]]
            solutions = {pk: solution(rebuild.tasks[pk]) for pk in to_mark}
            store(game, [*found, *rebuild.differences(late)], solutions)
        # SQLite keeps no queue: a writer sleeps for up to half as long as it has waited.
        resume = time.monotonic() + min(LONGEST_SLEEP, (time.monotonic() - started) / 2)
    return True


def steps(game: Game) -> list[Ids]:
    """Players first, since live rounds are weighed by them. The empty step is the last catch-up."""
    players = list(game.participants.values_list("pk", flat=True))
    # By place in line, which is shuffled, and where neighbours have their cards close together.
    tasks = list(game.tasks.order_by("seq").values_list("pk", flat=True))
    rounds = list(game.rounds.exclude(number=None).values_list("pk", flat=True))
    return [
        *(Ids(participants=set(some)) for some in batches(players, TASKS_AT_ONCE)),
        *(Ids(tasks=set(some)) for some in batches(tasks, TASKS_AT_ONCE)),
        *(Ids(rounds=set(some)) for some in batches(rounds, ROWS_AT_ONCE)),
        Ids(),
    ]


def store(
    game: Game, differences: list[Difference], also_mark: dict[int, str] | None = None
) -> None:
    """Call under the game's lock. `also_mark` has the solutions of more tasks to mark cards by."""

    def of(model: type[Model]) -> list[Difference]:
        return [difference for difference in differences if difference.model is model]

    tasks, rounds = of(Task), of(Round)
    # Statuses are read again, since a second recompute may have stored these rows meanwhile.
    moved = {d.pk: d.rebuilt.status for d in tasks if d.stored.status != d.rebuilt.status}
    stored = read_rows(Task, ["truth", "status"], moved)
    count_progress(game, [(status, moved[pk]) for pk, truth, status in stored if not truth])
    update_rows(Task, TASK_FIELDS, [(d.pk, d.rebuilt) for d in tasks])
    if revised := [d.pk for d in tasks if result_of(d.stored) != result_of(d.rebuilt)]:
        revision = game.revise()
        for ids in batches(revised):
            Task.objects.filter(pk__in=ids).update(revision=revision)
    update_rows(Participant, PLAYER_FIELDS, [(d.pk, d.rebuilt) for d in of(Participant)])
    update_rows(Round, Weighing._fields, [(d.pk, d.rebuilt) for d in rounds])
    for crowd in of(Crowd):
        store_crowd(game, crowd.rebuilt)

    # Players' cursors have passed the old place of a task that joins a pool.
    joining = [d.pk for d in tasks if d.rebuilt.pool not in ("", d.stored.pool)]
    shuffle(joining)
    places = enumerate(joining, game.last_seq + 1)
    update_rows(Task, ["seq"], [(pk, SimpleNamespace(seq=seq)) for seq, pk in places])
    game.last_seq += len(joining)
    game.save(update_fields=["last_seq"])
    if joining and not any(d.rebuilt.pool == OPEN_POOL for d in tasks):
        controls_requeued.send(Game, game=game, old_last_seq=game.last_seq - len(joining))

    solutions = (also_mark or {}) | {
        d.pk: solution(d.rebuilt) for d in tasks if solution(d.stored) != solution(d.rebuilt)
    }
    round_ids = [d.pk for d in rounds if d.stored.counts != d.rebuilt.counts]
    marked: set[int] = set()
    for ids in batches(solutions, TASKS_AT_ONCE):
        marked |= mark_cards(game, cards_of_tasks(ids), solutions)
    game_recomputed.send(
        Game, game=game, task_ids=list(solutions), round_ids=round_ids, marked=marked
    )
