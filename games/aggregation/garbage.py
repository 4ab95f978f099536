"""Holding off Python's full garbage collections while a game is rebuilt in memory."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

NEVER = 10**9

lock = Lock()
# One entry for each block that is running, in any thread. The first is the process's own setting.
thresholds_found: list[tuple[int, int, int]] = []


@contextmanager
def without_full_collections() -> Iterator[None]:
    """A full collection would walk the whole rebuilt game and stop every thread, to find nothing.

    Blocks in different threads may overlap. The last one to end puts the process's setting back.
    """
    with lock:
        thresholds_found.append(gc.get_threshold())
        gc.set_threshold(*gc.get_threshold()[:2], NEVER)
    try:
        yield
    finally:
        with lock:
            gc.set_threshold(*thresholds_found.pop())
