"""Without Redis, the web process does the jobs of a Celery worker and of beat."""

from threading import Thread

from celery.signals import beat_init

from gwap.celery import app


def start_worker_thread() -> None:
    worker = app.WorkController(
        pool="threads",
        concurrency=3,
        prefetch_multiplier=1,  # other messages stay with the broker, where the sweep sees them
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )
    Thread(target=worker.start, daemon=True).start()
    beat_init.send(sender=app)  # starts the sweep, as it does in a beat process
