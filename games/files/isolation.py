"""Running a reader in a process of its own, where a hostile file cannot harm the server.

A small file can unpack to any size, and native code aborts its process when memory runs out.
"""

import gc
import os
import pickle
import subprocess
import sys
import time
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from tempfile import TemporaryFile
from typing import IO, Any, TypeVar

import psutil

Item = TypeVar("Item")

RAISED = 70  # With this exit code, the output holds an exception and no items.
WATCH_SECONDS = 0.02
CRASHED = "ran out of memory, or crashed"
# A virtual environment's Python on Windows only launches the real one, whose memory is what counts.
PYTHON = vars(sys)["_base_executable"] if sys.platform == "win32" else sys.executable


class Stopped(Exception):
    """The process did not finish. The text goes after a subject: "Reading it {error}"."""


def isolated(
    function: Callable[..., Iterable[Item]], *arguments: Any, memory: int, seconds: float
) -> Iterator[Item]:
    """What `function(*arguments)` yields or raises in a new process. Also raises Stopped.

    The process runs to its end before the first item comes, and the items wait in a temporary file.
    It imports the function's module, which should therefore be light and need no Django.
    """
    with TemporaryFile() as output:
        code = _run((function, arguments), output, memory, seconds)
        output.seek(0)
        if code == RAISED:
            raise pickle.load(output)
        with suppress(EOFError):
            while True:
                yield pickle.load(output)


def _run(call: object, output: IO[bytes], memory: int, seconds: float) -> int:
    # Celery's workers may not have children through multiprocessing.
    with TemporaryFile() as request, TemporaryFile() as log:
        pickle.dump(call, request)
        request.seek(0)
        with start_python(_serve, stdin=request, stdout=output, stderr=log) as child:
            try:
                _watch(child, memory, seconds)
            finally:
                child.kill()
        if child.returncode not in (0, RAISED):
            log.seek(0)
            error = Stopped(CRASHED)
            error.add_note(log.read(2000).decode(errors="replace"))
            raise error
    return child.returncode


def start_python(main: Callable[[], None], **streams: Any) -> subprocess.Popen[bytes]:
    code = f"from {main.__module__} import {main.__name__} as main; main()"
    env = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
    return subprocess.Popen([PYTHON, "-P", "-c", code], env=env, **streams)


def _watch(child: subprocess.Popen[bytes], memory: int, seconds: float) -> None:
    began = time.monotonic()
    while child.poll() is None:
        check_limits(child, memory, seconds, began)
        time.sleep(WATCH_SECONDS)


def check_limits(child: subprocess.Popen[bytes], memory: int, seconds: float, began: float) -> None:
    """The memory is watched from outside, since only Linux can set a limit on it."""
    with suppress(psutil.NoSuchProcess):
        if psutil.Process(child.pid).memory_info().rss > memory:
            raise Stopped(f"takes more than {memory // 10**6:,} MB of memory")
    if time.monotonic() > began + seconds:
        raise Stopped(f"takes more than {seconds:g} seconds")


def _serve() -> None:
    gc.set_threshold(1_000_000)  # Readers make many objects, and few cycles.
    function, arguments = pickle.load(sys.stdin.buffer)
    with os.fdopen(os.dup(1), "wb") as output:
        os.dup2(2, 1)  # What a library prints must not mix with the items.
        try:
            for item in function(*arguments):
                pickle.dump(item, output)
        except MemoryError:
            raise
        except Exception as error:
            error.add_note(traceback.format_exc())
            output.seek(0)
            pickle.dump(error, output)
            sys.exit(RAISED)
