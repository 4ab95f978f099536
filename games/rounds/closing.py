"""When a round ends. Its close is what makes its answers count."""

from datetime import datetime, timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from games.catalog.models import Game, locked_game
from games.db.compiled import Query
from games.db.rows import update_rows
from games.inference.state import Outcome, Status
from games.rounds.models import Card, Round
from games.rounds.queries import close_if_unchanged, count_out
from games.rounds.signals import round_closed

IDLE_LIMIT = timedelta(minutes=10)  # Then an idle round's tasks are free for other players.
RETURN_LIMIT = timedelta(days=1)  # A round with no timer waits this long for its player.
GRACE = timedelta(seconds=1)  # An answer may be on its way when the timer ends.


def close_if_over(round: Round, now: datetime | None = None) -> None:
    now = now or timezone.now()
    if round.is_open and (
        round.position == round.size or is_late(round, now) or is_abandoned(round, now)
    ):
        close_round(round, now)


def is_abandoned(round: Round, now: datetime) -> bool:
    is_idle = now - round.active_at >= IDLE_LIMIT  # This spares an active round the query.
    return is_idle and Round.objects.filter(abandoned(now), pk=round.pk).exists()


def abandoned(now: datetime) -> Q:
    """An idle round waits for its player, unless the game's staff are waiting for what it holds."""
    in_play = Q(game__state=Game.State.OPEN, game__tasks_open__gt=0)
    has_flag = Exists(Card.objects.filter(round=OuterRef("pk"), outcome=Outcome.FLAGGED))
    idle = Q(active_at__lte=now - IDLE_LIMIT)
    return Q(active_at__lte=now - RETURN_LIMIT) | idle & (~in_play | Q(has_flag))


def release_if_idle(round: Round, now: datetime) -> None:
    """Stop keeping the round's tasks from other players. Its own player can still go on."""
    with locked_game(round.game_id):
        idle = Round.objects.filter(pk=round.pk, number=None, active_at__lte=now - IDLE_LIMIT)
        if idle.filter(holds_tasks=True).update(holds_tasks=False):
            count_out(list(round.cards.filter(control=False).values_list("task", flat=True)), -1)


def is_late(round: Round, now: datetime) -> bool:
    return round.ends_at is not None and now > round.ends_at + GRACE


def close_round(round: Round, now: datetime | None = None) -> None:
    """Make the round count, and bring `round` up to date.

    Nothing else happens if it was closed or answered since `round` was read.
    """
    with locked_game(round.game_id) as game:
        cards = cards_with_tasks(round.pk, size=round.size)
        unreached = cards[round.position + 1 :]
        round.number = game.rounds_closed + 1
        round.closed_at = max(now or timezone.now(), round.active_at)  # The clock may step back.
        round.controls_unreached = sum(card.control for card in unreached)
        round.reveal_due = round.position < round.size and (
            round.position > 0 or is_late(round, round.closed_at)
        )
        if not close_if_unchanged(round):
            round.refresh_from_db()
            return
        round.game = game
        game.rounds_closed += 1
        update_rows(Game, ["rounds_closed"], [(game.pk, game)])

        if round.holds_tasks:
            count_out([card.task_id for card in cards if not card.control], -1)
        if unreached:
            Card.objects.filter(round=round, position__gt=round.position).delete()
        mark_withdrawn(cards)
        round_closed.send(Round, round=round, cards=cards[: round.position + 1])


@Query
def cards_with_tasks(round_id: int, *, size: int) -> QuerySet[Card]:
    # Without statistics and the limit, PostgreSQL plans for thousands of cards.
    return Card.objects.filter(round=round_id).select_related("task").order_by("position")[:size]


def mark_withdrawn(cards: list[Card]) -> None:
    """A withdrawn card is passed as broken. That must not count against a task that comes back."""
    passed = [c for c in cards if c.outcome == Outcome.BROKEN and c.task.status == Status.WITHDRAWN]
    for card in passed:
        card.outcome = Outcome.WITHDRAWN.value
    update_rows(Card, ["outcome"], [(card.pk, card) for card in passed])
