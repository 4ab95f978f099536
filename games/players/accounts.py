import uuid

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Sum

from games.players.models import Participant, Player
from games.players.names import account_name, random_name
from games.players.signals import player_merged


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
