from collections.abc import Collection

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from games.catalog.models import Game, Membership
from games.players.models import Player
from games.players.signals import player_erased

NO_NAME = "Anonymous player"


@transaction.atomic
def erase_player(player: Player) -> None:
    """Remove who the player is, and their account. Their answers stay, and so do the labels."""
    if user := User.objects.filter(player=player).first():
        user.delete()  # A receiver takes away their roles, and then forgets the player.
    else:
        forget(player)


def forget(player: Player) -> None:
    Player.objects.filter(pk=player.pk).update(
        name=NO_NAME, credit="", device=None, user=None, erased=True
    )
    player.participants.update(alias="")
    player_erased.send(Player, player=player)


def owned_only_by(users: Collection[User]) -> QuerySet[Game]:
    owners = Membership.objects.filter(role=Membership.Role.OWNER)
    games = Game.objects.filter(deleted=False, pk__in=owners.filter(user__in=users).values("game"))
    return games.exclude(pk__in=owners.exclude(user__in=users).values("game"))


def runs_a_game(user: User) -> bool:
    """The site or a game needs this account, so it is not erased as a player."""
    return user.is_staff or user.is_superuser or owned_only_by([user]).exists()
