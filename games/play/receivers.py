from typing import Any

from allauth.account.signals import password_reset, user_signed_up
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.models import User
from django.contrib.auth.signals import user_logged_in
from django.db.models.signals import pre_save
from django.dispatch import receiver
from django.http import HttpRequest

from games.play.accounts.email import unconfirmed_addresses
from games.play.accounts.merging import join_guest
from games.play.identity import end_sessions, find_player, play_as
from games.players.accounts import claim_guest, player_of
from games.players.signals import access_ended


@receiver(user_signed_up)
def give_guest_the_account(request: HttpRequest, user: User, **_: Any) -> None:
    if (guest := find_player(request)) and not guest.user_id:
        claim_guest(user, guest, signing_up=True)


@receiver(user_logged_in)
def keep_guests_play(request: HttpRequest, user: User, **_: Any) -> None:
    guest = find_player(request)
    if guest and not guest.user_id:
        play_as(request, join_guest(request, user, guest))
    else:
        play_as(request, player_of(user))


@receiver(password_reset)
def stay_signed_in(request: HttpRequest, user: User, **_: Any) -> None:
    """A new password signs out every browser but the one that set it."""
    update_session_auth_hash(request, user)


@receiver(pre_save, sender=User)
def cancel_change_of_address(instance: User, update_fields: Any, **_: Any) -> None:
    """A new password or address cancels a pending change, whose link an intruder may hold."""
    if update_fields is not None and not {"password", "email"} & set(update_fields):
        return
    stored = User.objects.filter(pk=instance.pk)
    if stored.exclude(password=instance.password, email=instance.email).exists():
        unconfirmed_addresses(instance).delete()


@receiver(access_ended)
def sign_out_everywhere(user: User, **_: Any) -> None:
    end_sessions(user)
