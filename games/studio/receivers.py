"""When an account is deleted, games' histories keep its lines but lose its name."""

from typing import Any

from django.contrib.admin.models import LogEntry
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.db.models import Value
from django.db.models.functions import Replace
from django.db.models.signals import pre_delete, pre_save
from django.dispatch import receiver

# This is also the username of the inactive account that takes over the lines. Nobody can sign up
# with it, because no form accepts a space.
GONE = "a deleted account"


def rewrite_log(old_name: str, new_text: str) -> None:
    quoted = f"“{old_name}”"  # The Team tab starts its lines with the name in quotes.
    LogEntry.objects.filter(change_message__startswith=quoted).update(
        change_message=Replace("change_message", Value(quoted), Value(new_text))
    )


@receiver(pre_save, sender=User)
def rename_in_log(instance: User, update_fields: frozenset[str] | None, **_: Any) -> None:
    if instance.pk and (not update_fields or "username" in update_fields):
        for old in User.objects.filter(pk=instance.pk).exclude(username=instance.username):
            rewrite_log(old.username, f"“{instance.username}”")


@receiver(pre_delete, sender=User)
def take_name_out_of_log(instance: User, **_: Any) -> None:
    about = LogEntry.objects.filter(content_type__model="user", object_id=str(instance.pk))
    about.update(object_repr=GONE)
    rewrite_log(instance.username, GONE)
    if (lines := LogEntry.objects.filter(user=instance)).exists():
        closed = {"is_active": False, "password": make_password(None)}
        lines.update(user=User.objects.get_or_create(username=GONE, defaults=closed)[0])
