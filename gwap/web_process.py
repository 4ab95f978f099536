"""How each of `gwap serve`'s processes starts.

A spawned process imports this module before Django is set up, so it must import no model.
"""

import gc
import multiprocessing
import os
from threading import Thread
from typing import Any

from django.conf import settings
from django.utils.module_loading import import_string


def load_application(path: str, threads: int) -> Any:
    settings.MAX_TRANSFERS = max(1, threads - 1)
    if parent := multiprocessing.parent_process():

        def exit_with_parent() -> None:
            parent.join()
            os._exit(1)  # or this worker would hold the port after a kill -9

        Thread(target=exit_with_parent, daemon=True).start()
    application = import_string(path)
    gc.freeze()  # or collections would walk Django itself, with a game's lock held
    gc.set_threshold(20_000)
    return application
