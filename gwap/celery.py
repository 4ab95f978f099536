"""The Celery app. Without Redis, the web process does the work of a worker and of beat."""

import os
from threading import Thread

from celery import Celery
from celery.signals import beat_init

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "gwap.settings")

app = Celery("gwap")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()  # Otherwise the server's other threads would each get an unconfigured app.


def start_worker_thread() -> None:
    worker = app.WorkController(
        pool="threads",
        concurrency=3,
        prefetch_multiplier=1,  # Waiting messages stay with the broker, where the sweep sees them.
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )
    Thread(target=worker.start, daemon=True).start()
    beat_init.send(sender=app)  # This starts the sweep, as it does in a beat process.
