import os
import time

import psutil
import pytest

from games.files.isolation import Stopped, isolated

LIMITS = {"memory": 200_000_000, "seconds": 60}


def noisy_count(end):
    print("A library's remark")
    yield from range(end)


def fail_late():
    yield "x" * 100_000
    raise KeyError("the cause")


def hoard():
    held = b"x" * 400_000_000
    time.sleep(60)
    yield len(held)


def test_items_come_back_whatever_the_process_prints():
    assert list(isolated(noisy_count, 3, **LIMITS)) == [0, 1, 2]


def test_an_error_is_raised_before_any_item_comes():
    with pytest.raises(KeyError, match="the cause"):
        next(isolated(fail_late, **LIMITS))


@pytest.mark.parametrize(
    ("call", "limits", "cause"),
    [
        ([hoard], {}, "more than 200 MB"),
        ([time.sleep, 60], {"seconds": 0.1}, "more than 0.1 seconds"),
        ([os.abort], {}, "crashed"),
    ],
)
def test_a_process_that_goes_too_far_is_ended_with_the_cause(call, limits, cause):
    before = psutil.Process().children()
    with pytest.raises(Stopped, match=cause):
        next(isolated(*call, **LIMITS | limits))
    assert set(psutil.Process().children()) <= set(before)
