import os
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from games.files import isolation
from games.files.isolation import Stopped, call_apart, iterate_apart
from tests.services import wait_for

LIMITS = {"memory": 300_000_000, "seconds": 60}


def hoard():
    held = b"x" * 400_000_000
    time.sleep(60)
    return len(held)


def test_one_process_takes_call_after_call_whatever_they_print_or_raise():
    first = call_apart(os.getpid, **LIMITS)
    assert call_apart(print, "A library's remark", **LIMITS) is None
    with pytest.raises(ValueError, match="seven"):
        call_apart(int, "seven", **LIMITS)
    assert call_apart(os.getpid, **LIMITS) == first != os.getpid()


@pytest.mark.parametrize(
    ("call", "limits", "cause"),
    [
        ([hoard], {}, "more than 300 MB"),
        ([time.sleep, 60], {"seconds": 0.1}, "more than 0.1 seconds"),
        ([os.abort], {}, "crashed"),
    ],
)
def test_a_process_that_goes_too_far_is_ended_and_another_takes_the_next_call(call, limits, cause):
    first = call_apart(os.getpid, **LIMITS)
    with pytest.raises(Stopped, match=cause):
        call_apart(*call, **LIMITS | limits)
    assert not psutil.pid_exists(first)
    assert call_apart(abs, -1, **LIMITS) == 1


def test_an_idle_process_is_ended(monkeypatch):
    monkeypatch.setattr(isolation, "IDLE_SECONDS", 0.01)
    pid = call_apart(os.getpid, **LIMITS)
    wait_for(lambda: not psutil.pid_exists(pid))


def test_a_process_that_stays_large_is_not_kept(monkeypatch):
    monkeypatch.setattr(isolation, "IDLE_MEMORY", 1)
    assert not psutil.pid_exists(call_apart(os.getpid, **LIMITS))


def test_a_busy_process_does_not_outlive_the_one_that_started_it(tmp_path):
    began = tmp_path / "began"
    work = f"import time; open({str(began)!r}, 'w').close(); time.sleep(100)"
    code = f"from {isolation.__name__} import *; call_apart(exec, {work!r}, **{LIMITS})"
    with subprocess.Popen([sys.executable, "-c", code]) as parent:
        wait_for(began.exists)
        child = psutil.Process(parent.pid).children(recursive=True)[-1]
        parent.kill()
        with suppress(psutil.NoSuchProcess):  # Nobody has waited for the parent yet.
            wait_for(lambda: child.status() == psutil.STATUS_ZOMBIE, 10)


def fail_late():
    yield "x"
    raise KeyError("the cause")


def test_a_generator_gives_its_items_or_else_its_error_before_any():
    assert list(iterate_apart(range, 3, **LIMITS)) == [0, 1, 2]
    with pytest.raises(KeyError, match="the cause"):
        next(iterate_apart(fail_late, **LIMITS))
