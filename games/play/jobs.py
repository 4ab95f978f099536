from django.conf import settings
from django.core.cache import caches

from games.jobs.queue import periodic


@periodic
def remove_expired_replies() -> None:
    """The replies to account forms hold cookies and names, so they must not stay on the disk."""
    if not settings.REDIS_URL:
        caches["replies"].remove_expired()  # type: ignore[attr-defined]
