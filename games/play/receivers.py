from typing import Any

from allauth.account.signals import password_changed, password_reset, user_signed_up
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.models import User
from django.contrib.auth.signals import user_logged_in
from django.dispatch import receiver
from django.http import HttpRequest

from games.play.accounts_email import unconfirmed_addresses
from games.play.identity import find_player, play_as
from games.players.accounts import claim_guest, player_of


@receiver(user_signed_up)
def give_guest_the_account(request: HttpRequest, user: User, **_: Any) -> None:
    if (guest := find_player(request)) and not guest.user_id:
        claim_guest(user, guest, signing_up=True)


@receiver(user_logged_in)
def keep_guests_play(request: HttpRequest, user: User, **_: Any) -> None:
    guest = find_player(request)
    if guest and not guest.user_id:
        play_as(request, claim_guest(user, guest))
    else:
        play_as(request, player_of(user))


@receiver(password_reset)
def stay_signed_in(request: HttpRequest, user: User, **_: Any) -> None:
    """A new password signs out every browser but the one that set it."""
    update_session_auth_hash(request, user)


@receiver([password_changed, password_reset])
def cancel_change_of_address(user: User, **_: Any) -> None:
    """Whoever knew the old password may have asked for it, and may still hold its link."""
    unconfirmed_addresses(user).delete()
