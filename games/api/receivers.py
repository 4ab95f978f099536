from typing import Any

from django.contrib.auth.models import User
from django.dispatch import receiver

from games.api.models import Token
from games.players.models import Player
from games.players.signals import access_ended, player_erased, player_merged


@receiver(player_erased)
def end_tokens(player: Player, **_: Any) -> None:
    Token.objects.filter(player=player).delete()


@receiver(player_merged)
def end_guests_tokens(guest: Player, **_: Any) -> None:
    end_tokens(guest)


@receiver(access_ended)
def end_accounts_tokens(user: User, **_: Any) -> None:
    Token.objects.filter(player__user=user).delete()
