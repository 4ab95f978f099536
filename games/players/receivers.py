from typing import Any

from django.contrib.auth.models import User
from django.db.models.signals import post_save, pre_delete, pre_save
from django.dispatch import receiver

from games.catalog.models import Game
from games.catalog.roles import set_role
from games.players.accounts import forget
from games.players.models import Player
from games.players.names import account_name, random_name
from games.players.signals import access_ended


@receiver(post_save, sender=User)
def follow_username(instance: User, update_fields: frozenset[str] | None, **_: Any) -> None:
    if update_fields and "username" not in update_fields:
        return
    players = Player.objects.filter(user=instance)
    if name := account_name(instance.username):
        players.update(name=name)
    else:  # A generated name, which has spaces, can stay.
        players.exclude(name__contains=" ").update(name=random_name())


@receiver(pre_save, sender=User)
def watch_for_deactivation(instance: User, update_fields: frozenset[str] | None, **_: Any) -> None:
    if update_fields and "is_active" not in update_fields:
        return
    if User.objects.filter(pk=instance.pk).exclude(is_active=instance.is_active).exists():
        access_ended.send(User, user=instance)


@receiver(pre_delete, sender=User)
def erase_with_account(instance: User, **_: Any) -> None:
    for game in Game.objects.filter(deleted=False, memberships__user=instance).order_by("pk"):
        set_role(game, instance, "")  # This refuses a last owner, even if two leave at once.
    for player in Player.objects.filter(user=instance):
        forget(player)
