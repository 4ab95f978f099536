"""Storing a new round. games/inference/dealing.py chooses its tasks."""

from datetime import datetime, timedelta
from random import Random

from django.db.models import QuerySet
from django.utils import timezone

from games.catalog.models import Game, locked_game
from games.db.compiled import Query
from games.db.rows import insert, update_rows
from games.inference.state import OPEN_POOL
from games.players.knowledge import load_knowledge
from games.players.models import Participant, Player
from games.rounds.closing import close_if_over
from games.rounds.models import Card, Round
from games.rounds.queries import StoredLine, count_out, has_unseen


def deal_round(
    game: Game, player: Player, now: datetime | None = None, rng: Random | None = None
) -> Round | None:
    """The player's open round, or a new one. None if the game has nothing for them."""
    now, rng = now or timezone.now(), rng or Random()
    with locked_game(game.pk, redoable=True) as game:
        if round := open_round(game, player.pk):
            close_if_over(round, now)
            if round.is_open:
                return round
        if game.state != Game.State.OPEN:
            return None

        participant = find_participant(game, player.pk) or Participant(game=game, player=player)
        line, known = StoredLine(game, player), load_knowledge(game, participant)
        hand = game.rule.deal(line, participant.cursors, participant.pk, known, rng)
        if participant.pk:
            update_rows(Participant, ["cursors"], [(participant.pk, participant)])
        else:
            participant.save()
        if not hand.tasks:
            return None

        task_ids = hand.shuffled(rng)
        round = Round(
            game=game,
            player=player,
            size=len(task_ids),
            controls_due=hand.controls_due,
            dealt_at=now,
            active_at=now,
            ends_at=now + timedelta(seconds=game.round_seconds) if game.round_seconds else None,
        )
        insert(round)
        cards = [
            Card(
                round_id=round.pk,
                player_id=player.pk,
                position=position,
                task_id=pk,
                control=pk not in hand.tasks,
                recheck=pk in hand.rechecks,
                repeat=line.meetings.get(pk, 0),
            )
            for position, pk in enumerate(task_ids)
        ]
        insert(*cards)
        count_out(hand.tasks, 1)
        return round


def find_participant(game: Game, player_id: int) -> Participant | None:
    return participants_of.first(game.pk, player_id)


def open_round(game: Game, player_id: int) -> Round | None:
    if round := open_rounds_of.first(game.pk, player_id):
        round.game = game
    return round


def has_nothing_left(game: Game, participant: Participant) -> bool:
    """Whether the player has met every open task, and has no round to finish."""
    player_id, start = participant.player_id, participant.cursors.get(OPEN_POOL, 0)
    return not has_unseen(game.pk, player_id, OPEN_POOL, start) and not open_round(game, player_id)


@Query
def participants_of(game_id: int, player_id: int) -> QuerySet[Participant]:
    return Participant.objects.filter(game=game_id, player=player_id).select_related("player")


@Query
def open_rounds_of(game_id: int, player_id: int) -> QuerySet[Round]:
    return Round.objects.filter(game=game_id, player=player_id, number=None)
