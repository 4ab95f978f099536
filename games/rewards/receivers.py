from typing import Any

from django.db.models import F
from django.dispatch import receiver

from games.aggregation.signals import game_recomputed, round_scored
from games.catalog.models import Game
from games.db.rows import read_rows
from games.players.models import Participant, Player
from games.rewards.attendance import note_round, recount_attendance
from games.rewards.points import SUMS, pay_rounds
from games.rounds.models import Card, Round
from games.rounds.signals import rounds_merged


@receiver(round_scored)
def pay_closed_round(
    round: Round, cards: list[Card], participant: Participant, marked: set[int], **_: Any
) -> None:
    """Pay its own cards, and everyone's for the tasks that it solved."""
    pay_rounds(round.game, marked, closing=round.pk)
    note_round(participant, round, answered=any(card.label for card in cards))


@receiver(game_recomputed)
def pay_again(game: Game, round_ids: list[int], marked: set[int], **_: Any) -> None:
    pay_rounds(game, marked.union(round_ids))
    players = {player for _, player in read_rows(Round, ["player_id"], round_ids)}
    recount_attendance(game, players)


@receiver(rounds_merged)
def join_rewards(
    game: Game, player: Player, joining: Participant, combined: bool, **_: Any
) -> None:
    if not combined:
        return
    own = game.participants.get(player=player)
    game.participants.filter(pk=own.pk).update(
        **{name: F(name) + getattr(joining, name) for name in SUMS},
        announced=joining.announced | own.announced,
        topped=own.topped or joining.topped,
    )
    duplicates = Card.objects.filter(round__game=game, round__player=player, duplicate=True)
    pay_rounds(game, duplicates.values_list("round", flat=True))
    recount_attendance(game, [player.pk])
