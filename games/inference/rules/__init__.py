"""The rules that turn rounds into solved tasks. Importing this package registers gwap's own."""

from importlib import import_module

from games.inference.rules.base import RULES, Rule, register

__all__ = ["RULES", "Rule", "register"]

for module in ("paper", "adaptive"):  # Forms offer them in this order.
    import_module(f"{__name__}.{module}")
