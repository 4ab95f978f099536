import secrets
from hashlib import sha256
from typing import Any, ClassVar, Self

from django.conf import settings
from django.db import models

from games.players.models import Player


def digest_of(secret: str) -> str:
    """A secret is 256 random bits, so a slow hash would add nothing."""
    return sha256(secret.encode()).hexdigest()


class Credential(models.Model):
    prefix: ClassVar[str]

    digest = models.CharField(max_length=64, unique=True, editable=False)
    made_at = models.DateTimeField("made", auto_now_add=True)

    class Meta:
        abstract = True

    @classmethod
    def issue(cls, **values: Any) -> tuple[Self, str]:
        """Make a credential, and return it with its secret, which is not stored."""
        secret = cls.prefix + secrets.token_urlsafe(32)
        return cls._default_manager.create(digest=digest_of(secret), **values), secret


class Key(Credential):
    """Acts with its owner's roles. It cannot play."""

    prefix = "gwap_key_"

    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, related_name="api_keys", verbose_name="owner"
    )
    name = models.CharField(max_length=100, help_text="What will use it, such as “nightly sync”.")
    used_on = models.DateField("last used", null=True, editable=False)

    class Meta:
        verbose_name = "API key"

    def __str__(self) -> str:
        return self.name


class Token(Credential):
    """Plays as one player, and can do nothing else."""

    prefix = "gwap_player_"

    player = models.ForeignKey(Player, models.CASCADE, related_name="tokens")
    seal = models.CharField(max_length=64, blank=True)

    def __str__(self) -> str:
        return f"Token {self.pk}"


def seal_of(player: Player) -> str:
    """A value that changes with the account's password. A token with an older one is refused."""
    return player.user.get_session_auth_hash() if player.user else ""
