"""Which player a browser is."""

from datetime import timedelta

from allauth.core import ratelimit
from django.conf import settings
from django.contrib import admin
from django.contrib.auth import SESSION_KEY, logout
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone

from games.db.compiled import Query
from games.players.accounts import next_player, player_of
from games.players.models import Player

# A cookie is renewed no more often than this, since renewing it is a write.
RENEWAL_INTERVAL = timedelta(days=1)


class TooManyGuests(Exception):
    """Too many guests have come from this IP address lately."""


def player_id(request: HttpRequest) -> int | None:
    return request.session.get("player")


def find_player(request: HttpRequest) -> Player | None:
    pk = player_id(request)
    return players_with_id.first(pk) if pk else None


@Query
def players_with_id(pk: int) -> QuerySet[Player]:
    return Player.objects.filter(pk=pk, erased=False)


def find_or_make_player(request: HttpRequest) -> Player:
    """Also keeps the player's cookie alive. Call on a POST. Raises TooManyGuests."""
    if player := find_player(request):
        renew_session(request, account_life() if player.user_id else guest_life())
        return player
    if isinstance(request.user, User):
        return play_as(request, player_of(request.user))
    _count_guest(request)
    return play_as(request, Player.objects.create())


def renew_session(request: HttpRequest, life: timedelta) -> None:
    """Make the session last for `life` from now. One that opens the admin is never extended."""
    is_due = request.session.get_expiry_age() <= life.total_seconds()
    if is_due and not admin.site.has_permission(request):
        request.session.set_expiry(life + RENEWAL_INTERVAL)


def start_next_player(request: HttpRequest) -> None:
    """Sign out, and become a new guest on the same device. Call on a POST. Raises TooManyGuests."""
    if previous := find_player(request):
        _count_guest(request)
    logout(request)
    if previous:
        play_as(request, next_player(previous))


def _count_guest(request: HttpRequest) -> None:
    if not ratelimit.consume(request, action="guest"):
        raise TooManyGuests


def play_as(request: HttpRequest, player: Player) -> Player:
    request.session["player"] = player.pk
    # A guest's session lasts longer, since they have no other way back to their points.
    request.session.set_expiry(None if player.user_id else guest_life() + RENEWAL_INTERVAL)
    return player


def guest_life() -> timedelta:
    """How long after their last round a guest is kept."""
    return timedelta(days=settings.GUEST_DAYS)


def account_life() -> timedelta:
    """How long after their last round an account's player stays signed in."""
    return timedelta(seconds=settings.SESSION_COOKIE_AGE)


def end_sessions(user: User) -> None:
    """Sign the user out everywhere. A session names its user only in its encoded data."""
    # Guests' sessions are many, and most expire after this time, so they need not be decoded.
    latest = timezone.now() + account_life() + RENEWAL_INTERVAL
    for session in Session.objects.filter(expire_date__lte=latest):
        if session.get_decoded().get(SESSION_KEY) == str(user.pk):
            session.delete()
