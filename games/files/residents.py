"""Isolated processes that stay for the next call, since a batch may have thousands of files.

Starting Python and loading a decoder takes far longer than checking a short recording.
"""

import gc
import os
import pickle
import queue
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from games.files.isolation import CRASHED, WATCH_SECONDS, Stopped, check_limits, start_python

Result = TypeVar("Result")

IDLE_SECONDS = 5  # After this long without a call, a process is ended.
NICENESS = 10  # Players' requests come first.

_idle: list["Resident"] = []
_idle_lock = threading.Lock()


def call_resident(
    function: Callable[..., Result], *arguments: Any, memory: int, seconds: float
) -> Result:
    """What `function(*arguments)` returns or raises in another process. Also raises Stopped."""
    with _idle_lock:
        resident = _idle.pop() if _idle else None
    if resident is None or resident.child.poll() is not None:
        resident = Resident()
    try:
        result, error = resident.call((function, arguments), memory, seconds)
    except BaseException:
        resident.end()
        raise
    resident.rest()
    if error:
        raise error
    return result  # type: ignore[no-any-return]


class Resident:
    def __init__(self) -> None:
        self.child: Any = start_python(
            _serve, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        self.replies: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self.timer: threading.Timer | None = None
        # Windows cannot wait for a pipe with a timeout, so a thread reads it.
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        try:
            with self.child.stdout as replies, suppress(EOFError, pickle.UnpicklingError):
                while True:
                    self.replies.put(pickle.load(replies))
        finally:
            self.replies.put(None)

    def call(self, call: object, memory: int, seconds: float) -> Any:
        if self.timer:
            self.timer.cancel()
        with suppress(OSError):  # If the process has died, the missing reply will tell.
            pickle.dump(call, self.child.stdin)
            self.child.stdin.flush()
        began = time.monotonic()
        while True:
            with suppress(queue.Empty):
                if reply := self.replies.get(timeout=WATCH_SECONDS):
                    return reply
                raise Stopped(CRASHED)
            check_limits(self.child, memory, seconds, began)

    def rest(self) -> None:
        self.timer = threading.Timer(IDLE_SECONDS, self._end_if_idle)
        self.timer.daemon = True
        with _idle_lock:
            _idle.append(self)
            self.timer.start()

    def _end_if_idle(self) -> None:
        with _idle_lock:
            if self not in _idle:
                return
            _idle.remove(self)
        self.end()

    def end(self) -> None:
        self.child.kill()
        self.child.wait()
        with suppress(OSError):
            self.child.stdin.close()


def _serve() -> None:
    """It ends when its input does, and so with the process that started it."""
    if sys.platform != "win32":
        os.nice(NICENESS)
    with os.fdopen(0, "rb") as calls, os.fdopen(os.dup(1), "wb") as output:
        os.dup2(2, 1)  # What a library prints must not mix with the replies.
        while calls.peek(1):
            function, arguments = pickle.load(calls)
            try:
                output.write(pickle.dumps((function(*arguments), None)))
            except MemoryError:
                raise
            except Exception as error:
                error.add_note(traceback.format_exc())
                output.write(pickle.dumps((None, error)))
            output.flush()
            gc.collect()  # What one call left must not count against the next.
            gc.freeze()  # The rest are modules, which need not be walked again.
