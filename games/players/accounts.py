"""Giving a guest's play to an account, handing a device on, and erasing a player."""

import uuid
from collections.abc import Collection

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet, Sum

from games.catalog.models import Game, Membership
from games.players.models import Participant, Player
from games.players.names import account_name, random_name
from games.players.signals import player_erased, player_merged

NO_NAME = "Anonymous player"


def player_of(user: User) -> Player:
    name = account_name(user.username) or random_name()
    return Player.objects.get_or_create(user=user, defaults={"name": name})[0]


def total_points(**whose: object) -> int:
    """Over all games, for the participants that the filter selects."""
    return int(Participant.objects.filter(**whose).aggregate(sum=Sum("points", default=0))["sum"])


@transaction.atomic
def claim_guest(user: User, guest: Player, signing_up: bool = False) -> Player:
    """Give the guest's play to the user, and return the user's player.

    A guest who signs up stays the same player, excluded or not. Whoever signs in may be somebody
    else on the same browser, so their account never inherits an exclusion.
    """
    User.objects.select_for_update(no_key=True).get(pk=user.pk)  # Two devices may sign in at once.
    unclaimed = Player.objects.select_for_update(no_key=True).filter(pk=guest.pk, user=None)
    if not unclaimed.first():  # Another tab signed in first.
        return player_of(user)
    has_player = Player.objects.filter(user=user).exists()
    excluded = guest.participants.filter(excluded=True).exists()
    if not has_player and (signing_up or not excluded):
        guest.user, guest.name = user, account_name(user.username) or guest.name
        guest.save(update_fields=["user", "name"])
        return guest
    account = player_of(user)
    player_merged.send(Player, guest=guest, account=account)
    games_kept = guest.participants.values("game")
    guest.consents.exclude(wording__game__in=games_kept).update(player=account)
    account.device = guest.device or account.device
    account.credit = account.credit or ("" if excluded else guest.credit)
    account.save(update_fields=["device", "credit"])
    if games_kept.exists():
        Player.objects.filter(pk=guest.pk).update(credit="")
    else:
        guest.delete()
    return account


def next_player(previous: Player) -> Player:
    """A new guest on the same device."""
    if not previous.device:
        previous.device = uuid.uuid4()
        previous.save(update_fields=["device"])
    return Player.objects.create(device=previous.device)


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
