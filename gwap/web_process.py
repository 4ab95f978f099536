"""How each of `gwap serve`'s processes starts.

A spawned process imports this module before Django is set up, so it must import no model.
"""

import gc
import multiprocessing
import os
from threading import Thread

from django.utils.module_loading import import_string

from gwap.gateway import Gateway


def load_application(path: str) -> Gateway:
    if parent := multiprocessing.parent_process():

        def exit_with_parent() -> None:
            parent.join()
            os._exit(1)  # or this worker would hold the port after a kill -9

        Thread(target=exit_with_parent, daemon=True).start()
    application = Gateway(import_string(path))
    gc.freeze()  # or collections would walk Django itself, with a game's lock held
    gc.set_threshold(20_000)
    return application
