from typing import Any

from django.db.models import F, Q
from django.dispatch import receiver

from games.aggregation.signals import game_recomputed, round_scored
from games.catalog.models import Game
from games.db.rows import batches
from games.players.models import Participant, Player
from games.rewards.careers import note_round, recount
from games.rewards.points import settle_points
from games.rounds.models import Card, Round
from games.rounds.signals import rounds_merged


@receiver(round_scored)
def pay_round(round: Round, cards: list[Card], participant: Participant, **_: Any) -> None:
    """Its own cards, and everyone's for the tasks that it solved."""
    solved = [card.task_id for card in cards if card.task.solved_in == round.number]
    settle_points(round.game, Card.objects.filter(Q(round=round.pk) | Q(task__in=solved)), round.pk)
    note_round(participant, round, answered=any(card.label for card in cards))


@receiver(game_recomputed)
def repay_changed(game: Game, task_ids: list[int], round_ids: list[int], **_: Any) -> None:
    for ids in batches(task_ids):
        settle_points(game, Card.objects.filter(task__in=ids))
    players: set[int] = set()
    for ids in batches(round_ids):
        settle_points(game, Card.objects.filter(round__in=ids))
        players.update(Round.objects.filter(pk__in=ids).values_list("player", flat=True))
    recount(game, players)


@receiver(rounds_merged)
def join_careers(
    game: Game, player: Player, joining: Participant, combined: bool, **_: Any
) -> None:
    if not combined:
        return
    own = game.participants.get(player=player)
    game.participants.filter(pk=own.pk).update(
        news=F("news") + joining.news,
        news_points=F("news_points") + joining.news_points,
        announced=joining.announced | own.announced,
        topped=own.topped or joining.topped,
    )
    settle_points(game, Card.objects.filter(round__game=game, round__player=player, repeat__gt=0))
    recount(game, [player.pk])
