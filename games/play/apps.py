import math

from allauth.core.internal import ratelimit
from django.apps import AppConfig


class PlayConfig(AppConfig):
    name = "games.play"

    def ready(self) -> None:
        # allauth locks a limit while it counts, and refuses whoever has waited a second for that
        # lock. A process that stalls or is killed holds it for ten. It has no setting for either.
        # With these, a request waits instead, and such a lock soon lapses.
        ratelimit.CACHE_LOCK_WAIT_TIMEOUT = math.inf
        ratelimit.CACHE_LOCK_TIMEOUT = 1
