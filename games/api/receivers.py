from typing import Any

from django.dispatch import receiver

from games.api.models import Token
from games.players.models import Player
from games.players.signals import player_erased, player_merged


@receiver(player_erased)
def end_tokens(player: Player, **_: Any) -> None:
    Token.objects.filter(player=player).delete()


@receiver(player_merged)
def end_guests_tokens(guest: Player, **_: Any) -> None:
    end_tokens(guest)
