from importlib import import_module

from django.apps import AppConfig
from django.utils.module_loading import autodiscover_modules


class SiteConfig(AppConfig):
    name = "gwap"

    def ready(self) -> None:
        autodiscover_modules("receivers")
        autodiscover_modules("jobs")
        import_module("games.jobs.sweeping")  # This registers Celery's one task, and the sweep.
