"""Running a reader in a process of its own, where a hostile file cannot harm the server.

A small file can unpack to any size, and native code aborts its process when memory runs out.
The process stays for the next call, since starting it takes longer than checking a short file.
It imports the function's module, which should therefore be light and need no Django.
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
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import psutil

Result = TypeVar("Result")

# A virtual environment's Python on Windows only launches the real one, whose memory is what counts.
PYTHON = vars(sys)["_base_executable"] if sys.platform == "win32" else sys.executable
WATCH_SECONDS = 0.02
IDLE_MEMORY = 300_000_000  # A process that still holds more after a call is ended.
IDLE_SECONDS = 5  # After this long without a call, a process is ended.
NICENESS = 10  # Players' requests come first.

_idle: list["Child"] = []
_idle_lock = threading.Lock()


class Stopped(Exception):
    """The process did not finish. The text goes after a subject: "Reading it {error}"."""


def call_apart(
    function: Callable[..., Result], *arguments: Any, memory: int, seconds: float
) -> Result:
    """What `function(*arguments)` returns or raises in another process. Also raises Stopped."""
    with _idle_lock:
        child = _idle.pop() if _idle else None
    if child is None or child.process.poll() is not None:
        child = Child()
    try:
        result, error = child.call((function, arguments), memory, seconds)
    except BaseException:
        child.end()
        raise
    child.rest()
    if error:
        raise error
    return result  # type: ignore[no-any-return]


def iterate_apart(
    function: Callable[..., Iterable[Result]], *arguments: Any, memory: int, seconds: float
) -> Iterator[Result]:
    """Like `call_apart`, for a generator. It runs to its end first, and its items wait on disk."""
    with TemporaryDirectory() as scratch:
        path = Path(scratch, "items")
        call_apart(_write_items, path, function, *arguments, memory=memory, seconds=seconds)
        with path.open("rb") as items:
            while items.peek(1):
                yield pickle.load(items)


def _write_items(path: Path, function: Callable[..., Iterable[Any]], *arguments: Any) -> None:
    with path.open("wb") as items:
        for item in function(*arguments):
            pickle.dump(item, items)


class Child:
    def __init__(self) -> None:
        # Celery's workers may not have children through multiprocessing.
        self.process: Any = subprocess.Popen(
            [PYTHON, "-P", "-c", f"from {__name__} import _serve; _serve({os.getpid()})"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
        )
        self.replies: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self.timer: threading.Timer | None = None
        # Windows cannot wait for a pipe with a timeout, so a thread reads it.
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        try:
            with self.process.stdout as replies, suppress(EOFError, pickle.UnpicklingError):
                while True:
                    self.replies.put(pickle.load(replies))
        finally:
            self.replies.put(None)

    def call(self, call: object, memory: int, seconds: float) -> Any:
        if self.timer:
            self.timer.cancel()
        with suppress(OSError):  # If the process has died, the missing reply will tell.
            pickle.dump(call, self.process.stdin)
            self.process.stdin.flush()
        deadline = time.monotonic() + seconds
        while True:
            with suppress(queue.Empty):
                if reply := self.replies.get(timeout=WATCH_SECONDS):
                    return reply
                raise Stopped("ran out of memory, or crashed")
            if self.memory() > memory:
                raise Stopped(f"takes more than {memory // 10**6:,} MB of memory")
            if time.monotonic() > deadline:
                raise Stopped(f"takes more than {seconds:g} seconds")

    def memory(self) -> int:
        """It is watched from outside, since only Linux can set a limit on it."""
        try:
            return int(psutil.Process(self.process.pid).memory_info().rss)
        except psutil.NoSuchProcess:
            return 0

    def rest(self) -> None:
        if self.memory() > IDLE_MEMORY:
            return self.end()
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
        self.process.kill()
        self.process.wait()
        with suppress(OSError):
            self.process.stdin.close()


def _end_with(parent: int) -> None:
    """A parent that is killed cannot end a busy child, and no longer watches its memory."""
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(10 * WATCH_SECONDS)
    os._exit(1)


def _serve(parent: int) -> None:
    threading.Thread(target=_end_with, args=[parent], daemon=True).start()
    if sys.platform != "win32":
        os.nice(NICENESS)
    gc.set_threshold(100_000)  # Readers make many objects, and few cycles.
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
