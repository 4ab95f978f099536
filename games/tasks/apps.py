from importlib import import_module

from django.apps import AppConfig


class TasksConfig(AppConfig):
    name = "games.tasks"

    def ready(self) -> None:
        for module in ("recordings", "places"):  # Each registers its kinds of item.
            import_module(f"{self.name}.{module}")
