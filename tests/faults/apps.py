from importlib import import_module

from django.apps import AppConfig


class Gates(AppConfig):
    name = "tests.faults"

    def ready(self):
        import_module("tests.faults.gates").install()  # It imports models, so not before now.
