from importlib import import_module

from django.apps import AppConfig
from django.utils.module_loading import autodiscover_modules


class JobsConfig(AppConfig):
    name = "games.jobs"

    def ready(self) -> None:
        import_module("games.jobs.sweeping")  # This registers Celery's one task, and the sweep.
        autodiscover_modules("jobs")
