"""Holds a server's thread in the middle of its work, so that a fault lands there on any machine.

A test shuts a gate by making the file `gates/NAME.shut`. The first thread to reach that gate
renames the file to `NAME.held`, and waits until the test removes it.
"""

import os
import sys
import time
from functools import partial, wraps

from django.conf import settings
from django.db import transaction

from games.aggregation.signals import game_recomputed
from games.datasets.answers import pseudonym
from games.jobs.sweeping import sweep
from games.rounds.answering import record_answer
from games.rounds.signals import round_closed
from games.tasks.adding import insert_tasks

GATES = settings.DATA_DIR / "gates"


def install():
    after(record_answer, partial(once_committed, "answer"))
    after(insert_tasks, partial(once_committed, "import"))
    after(pseudonym, partial(pass_gate, "export"))  # It is called while the rows are written.
    after(sweep, partial(pass_gate, "sweep"))
    round_closed.connect(inside_a_close)
    game_recomputed.connect(after_a_step_of_a_recompute)


def inside_a_close(**_):
    pass_gate("close")


def after_a_step_of_a_recompute(task_ids, **_):
    if task_ids:
        once_committed("recompute")


def after(function, action):
    """Run `action` whenever `function` returns, in every module that has imported it."""

    @wraps(function)
    def wrapped(*args, **kwargs):
        result = function(*args, **kwargs)
        action()
        return result

    for name, module in list(sys.modules.items()):
        if name.startswith("games.") and vars(module).get(function.__name__) is function:
            setattr(module, function.__name__, wrapped)


def once_committed(name):
    transaction.on_commit(partial(pass_gate, name))


def pass_gate(name):
    try:
        taken = (GATES / f"{name}.shut").rename(GATES / f"{name}.taken")
    except FileNotFoundError:  # The gate is open, or another thread came first.
        return
    taken.write_text(str(os.getpid()))
    held = taken.rename(taken.with_suffix(".held"))
    while held.exists():
        time.sleep(0.02)
