from typing import Any

from django.contrib.auth import HASH_SESSION_KEY, SESSION_KEY
from django.contrib.auth.models import User
from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.utils import timezone
from django.utils.crypto import constant_time_compare

from games.db.sql import fetch

LIVE = f"""
    SELECT session_data FROM {Session._meta.db_table} WHERE session_key = %s AND expire_date > %s
"""
ACTIVE_PASSWORD = f"SELECT password FROM {User._meta.db_table} WHERE id = %s AND is_active"


class SessionStore(db.SessionStore):
    """Django's database sessions. Through the ORM, each read would be a fifth of an answer.

    Django checks a session's account only when `request.user` is read, and most of play never
    reads it. Here the check is part of loading, so nothing can be read from an ended session.
    """

    def load(self) -> dict[str, Any]:
        for (encoded,) in fetch(LIVE, self.session_key, timezone.now()):
            data = self.decode(encoded)
            if SESSION_KEY not in data or is_still_signed_in(data):
                return data
            self.delete()
        self._session_key = None
        return {}


def is_still_signed_in(session: dict[str, Any]) -> bool:
    """False once the account is deleted, is deactivated or has another password."""
    for (password,) in fetch(ACTIVE_PASSWORD, int(session[SESSION_KEY])):
        user = User(password=password)
        hashes = [user.get_session_auth_hash(), *user.get_session_auth_fallback_hash()]
        return any(constant_time_compare(session[HASH_SESSION_KEY], valid) for valid in hashes)
    return False
