"""Writing a half-played game straight into an empty database."""

import gc
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from itertools import count
from operator import attrgetter
from random import Random
from typing import Any

from django.core.management.color import no_style
from django.db import connection, models, transaction
from django.utils import timezone

from benchmarks.content import LABELS, SLUG, task_text
from games.aggregation.scoring import solution
from games.catalog.models import Game, Label
from games.db.sql import execute
from games.evaluation.crowd import Person, SimulatedCrowd, SimulatedTask
from games.evaluation.engine import Engine
from games.evaluation.simulation import play_round, play_until
from games.inference.state import (
    OPEN_POOL,
    PlayedCard,
    Status,
    Weighing,
    expert_pool,
    promoted_pool,
)
from games.play.sessions import SessionStore
from games.players.knowledge import store_crowd
from games.players.models import PLAYER_FIELDS, Participant, Player
from games.rewards.jobs import refresh_leaderboard
from games.rewards.points import PaidCard, repriced, totals
from games.rounds.models import Card, Round
from games.tasks.models import TASK_FIELDS, Task
from gwap.backups.tables import keys_checked_in_bulk

EXPERTS = 10 * len(LABELS)
VETERAN = 1  # the player who has seen nearly everything


@transaction.atomic
def build_game(size: int, rule: str, days_ago: int = 0) -> str:
    """Half of `size` tasks are solved. Returns the session of a player who has seen 99% of them."""
    gc.disable()  # it would walk the growing history again and again
    rng = Random(size)
    game = Game.objects.create(
        name="Night lights", slug=SLUG, state="open", min_seconds=0, rule_name=rule
    )
    keys = [Label.objects.create(game=game, name=name).key for name in LABELS]
    game.refresh_from_db()
    crowd = SimulatedCrowd(keys)
    items = dict(enumerate(crowd.items(EXPERTS, size, rng), 1))
    frontier = EXPERTS + size * 99 // 100

    known = {pk: item.truth if pk <= EXPERTS else "" for pk, item in items.items()}
    engine = Engine(game.rule, known, rng, {VETERAN: range(1, frontier + 1)})
    while play_round(engine, items, VETERAN, Person(skill=0.95)):
        pass
    play_until(size // 2, engine, items, ((pk, crowd.person(rng)) for pk in count(VETERAN + 1)))

    Player.objects.bulk_create(Player(pk=pk) for pk in engine.known.players)
    with keys_checked_in_bulk([model._meta.db_table for model in (Task, Round, Card)]):
        store_tasks(game, engine, items)
        earned = store_rounds(game, engine, timezone.now() - timedelta(days=days_ago))
    if game.rule.learns:
        store_crowd(game, engine.known.crowd)
    pools = [OPEN_POOL, *map(expert_pool, keys), *map(promoted_pool, keys)]
    Participant.objects.bulk_create(
        Participant(
            pk=pk,
            game=game,
            player_id=pk,
            **earned[pk],
            cursors=dict.fromkeys(pools, frontier + 1) if pk == VETERAN else {},
            **{name: getattr(state, name) for name in PLAYER_FIELDS},
        )
        for pk, state in engine.known.players.items()
    )
    statuses = Counter(task.status for task in engine.tasks.values())
    Game.objects.update(
        last_seq=len(items),
        rounds_closed=len(engine.rounds),
        tasks_total=size,
        tasks_open=statuses[Status.OPEN],
        tasks_solved=statuses[Status.SOLVED] - EXPERTS,
    )
    refresh_leaderboard(game.pk)
    for statement in connection.ops.sequence_reset_sql(
        no_style(), [Player, Participant, Task, Round]
    ):
        execute(statement)

    session = SessionStore()
    session["player"] = VETERAN
    session.create()
    return str(session.session_key)


def store_tasks(game: Game, engine: Engine, items: dict[int, SimulatedTask]) -> None:
    names, state = game.label_names, attrgetter(*TASK_FIELDS)
    rows = (
        (
            *(pk, pk, f"t{pk}", task_text(names[truth], pk), truth if pk <= EXPERTS else ""),
            *(json.dumps(x) if isinstance(x, dict | list) else x for x in state(engine.tasks[pk])),
        )
        for pk, (truth, *_) in items.items()
    )
    insert(Task(game=game), ["id", "seq", "name", "text", "truth", *TASK_FIELDS], rows)


def store_rounds(game: Game, engine: Engine, now: datetime) -> dict[int, Counter[str]]:
    """Returns each player's totals."""
    insert(
        Round(game=game, dealt_at=now, active_at=now, closed_at=now),
        ["id", "number", "player_id", "controls_due", "size", "position", *Weighing._fields],
        (
            (pk, pk, player, due, len(cards), len(cards), *weighing)
            for _, (pk, player, cards, due, *_), weighing in engine.rounds
        ),
    )
    earned: dict[int, Counter[str]] = defaultdict(Counter)
    rechecks: Counter[tuple[int, int]] = Counter()

    def cards() -> Iterator[tuple[Any, ...]]:
        for pk, past in enumerate(engine.rounds, 1):
            player, hand = past.played.player, []
            for card in past.played.cards:
                right = card.label == card.task.label if solution(card.task) else None
                hand.append(
                    PaidCard(0, pk, player, card.control, card.label, False, right, 0, True)
                )
            hand = repriced(hand)
            earned[player].update(totals(hand))
            for i, (card, paid) in enumerate(zip(past.played.cards, hand, strict=True)):
                meeting = past.tasks[i], past.played.player
                if card.recheck:
                    rechecks[meeting] += 1
                yield pk, i, *meeting, paid.right, paid.points, rechecks[meeting], *card[1:]

    places = ["round_id", "position", "task_id", "player_id"]
    answers = ["right", "points", "repeat", *PlayedCard._fields[1:]]
    insert(Card(answered_at=now), places + answers, cards())
    return earned


def insert(like: models.Model, columns: Sequence[str], rows: Iterable[tuple[Any, ...]]) -> None:
    """Other columns are as in `like`. bulk_create would take ten times as long."""
    others = [f for f in like._meta.fields if f.attname not in (*columns, "id")]
    same = tuple(f.get_db_prep_save(getattr(like, f.attname), connection) for f in others)
    names = [f'"{name}"' for name in (*columns, *(f.attname for f in others))]
    table = f"{like._meta.db_table} ({', '.join(names)})"
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("PRAGMA cache_size = -500000")
            statement = f"INSERT INTO {table} VALUES ({', '.join(['%s'] * len(names))})"
            cursor.executemany(statement, [row + same for row in rows])
        else:
            with cursor.copy(f"COPY {table} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row + same)
