import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from django.db import connection

from games.jobs.outages import suppress_database_outage


@contextmanager
def repeating(seconds: float, write: Callable[[], object]) -> Iterator[None]:
    """Call `write` from a thread while the block lasts, and so outside the block's transaction."""
    done = threading.Event()

    def repeat() -> None:
        while not done.wait(seconds):
            with closing(connection), suppress_database_outage():
                write()

    threading.Thread(target=repeat, daemon=True).start()
    try:
        yield
    finally:
        done.set()
