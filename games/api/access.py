"""Who is asking, and how often they may."""

from typing import Any

from django.contrib.auth.models import AnonymousUser
from rest_framework import authentication, exceptions, permissions, throttling
from rest_framework.request import Request

from games.api.models import Key, Token, digest_of, seal_of
from games.catalog.days import today


class Bearer(authentication.TokenAuthentication):
    keyword = "Bearer"


class KeyAuthentication(Bearer):
    def authenticate_credentials(self, key: str) -> tuple[Any, Key]:
        if key.startswith(Token.prefix):
            raise exceptions.PermissionDenied("This needs an API key. A player's token only plays.")
        keys = Key.objects.filter(digest=digest_of(key))
        found = keys.select_related("user").first()
        if not found or not found.user.is_active:
            raise exceptions.AuthenticationFailed("This key is unknown or revoked.")
        if found.used_on != today():
            keys.update(used_on=today())
        return found.user, found


class TokenAuthentication(Bearer):
    """The request stays anonymous even if the player has an account, so a token has no role."""

    def authenticate_credentials(self, key: str) -> tuple[Any, Token]:
        if key.startswith(Key.prefix):
            raise exceptions.PermissionDenied("This needs a player's token, not an API key.")
        tokens = Token.objects.select_related("player__user")
        for token in tokens.filter(digest=digest_of(key), player__erased=False):
            user = token.player.user
            if token.seal == seal_of(token.player) and (not user or user.is_active):
                return AnonymousUser(), token
        raise exceptions.AuthenticationFailed("This token is unknown or has ended.")


class HasCredential(permissions.BasePermission):
    def has_permission(self, request: Request, view: Any) -> bool:
        return request.auth is not None


class CredentialThrottle(throttling.SimpleRateThrottle):
    """Limit each key or token, so that players who share an address do not share a limit."""

    rate = "600/min"

    def get_cache_key(self, request: Request, view: Any) -> str | None:
        return f"api:{request.auth.digest}" if request.auth else None  # type: ignore[union-attr]


class AddressThrottle(throttling.SimpleRateThrottle):
    rate = "1200/min"

    def get_cache_key(self, request: Request, view: Any) -> str | None:
        return None if request.auth else f"api:{digest_of(self.get_ident(request) or '')}"
