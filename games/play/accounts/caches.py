"""The caches that processes share, for rate limits and the replies to account forms."""

import logging
import time
from contextlib import suppress
from functools import partialmethod
from pathlib import Path
from typing import Any

from django.core.cache.backends.base import DEFAULT_TIMEOUT
from django.core.cache.backends.filebased import FileBasedCache
from django.core.cache.backends.locmem import LocMemCache
from django.core.cache.backends.redis import RedisCache
from django.core.files import locks
from redis import RedisError

RETRY_SECONDS = 10

logger = logging.getLogger(__name__)


class MemoryFallback:
    """While a cache fails, each process keeps its own: nobody waits, and limits still hold."""

    store: str
    failure: type[Exception]
    memory = LocMemCache("fallback", {"OPTIONS": {"MAX_ENTRIES": 20_000}})
    retry_at = 0.0

    def _with_fallback(self, method: str, *args: Any, **options: Any) -> Any:
        if time.monotonic() >= self.retry_at:
            try:
                return getattr(super(), method)(*args, **options)
            except self.failure as error:
                logger.warning("Caching in this process, as %s failed: %s", self.store, error)
                self.retry_at = time.monotonic() + RETRY_SECONDS
        return getattr(self.memory, method)(*args, **options)

    add = partialmethod(_with_fallback, "add")
    get = partialmethod(_with_fallback, "get")
    set = partialmethod(_with_fallback, "set")
    delete = partialmethod(_with_fallback, "delete")


class RedisOrMemoryCache(MemoryFallback, RedisCache):
    store, failure = "Redis", RedisError


class FolderCache(FileBasedCache):
    """Django's file cache, with an `add` that is atomic and a way to delete expired files."""

    def __init__(self, folder: str, params: dict[str, Any]) -> None:
        super().__init__(folder, params)
        self.folder = Path(folder)

    def add(
        self, key: str, value: Any, timeout: Any = DEFAULT_TIMEOUT, version: int | None = None
    ) -> bool:
        with (self.folder / "lock").open("a") as lock:
            locks.lock(lock, locks.LOCK_EX)  # Closing the file releases it.
            if self.has_key(key, version):
                return False
            super().set(key, value, timeout, version)  # self.set() could fall back to memory.
            return True

    def remove_expired(self) -> None:
        for path in self.folder.glob("*.djcache"):
            with suppress(FileNotFoundError), path.open("rb") as file:
                self._is_expired(file)  # type: ignore[attr-defined]  # It deletes the file if so.


class FolderOrMemoryCache(MemoryFallback, FolderCache):
    store, failure = "the disk", OSError
