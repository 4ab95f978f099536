from datetime import datetime
from typing import Any

from django.contrib.auth import HASH_SESSION_KEY, SESSION_KEY
from django.contrib.auth.models import User
from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.crypto import constant_time_compare

from games.db.compiled import Query


@Query
def live_sessions(key: str, now: datetime) -> QuerySet[Session, tuple[str]]:
    return Session.objects.filter(pk=key, expire_date__gt=now).values_list("session_data")


@Query
def active_passwords(user_id: int) -> QuerySet[User, tuple[str]]:
    return User.objects.filter(pk=user_id, is_active=True).values_list("password")


class SessionStore(db.SessionStore):
    """Django's database sessions, read with a compiled query, which saves a fifth of an answer.

    Django checks a session's account only when `request.user` is read, and most of play never
    reads it. Here the check is part of loading, so nothing can be read from an ended session.
    """

    def load(self) -> dict[str, Any]:
        for (encoded,) in live_sessions(self.session_key or "", timezone.now()):
            data = self.decode(encoded)
            if SESSION_KEY not in data or is_still_signed_in(data):
                return data
            self.delete()
        return super().load()  # Django finds no row either, and forgets the key.


def is_still_signed_in(session: dict[str, Any]) -> bool:
    """False once the account is deleted, is deactivated or has another password."""
    for (password,) in active_passwords(int(session[SESSION_KEY])):
        user = User(password=password)
        hashes = [user.get_session_auth_hash(), *user.get_session_auth_fallback_hash()]
        return any(constant_time_compare(session[HASH_SESSION_KEY], valid) for valid in hashes)
    return False
