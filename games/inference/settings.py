"""The settings of rules and of kinds of question. Each is declared once, on its class:

    tolerance: int = setting(1, limits=(0, 10), help="How far off a right answer may be.")

A game's columns, the admin's forms, settings files, the API and the commands' options are all made
from that line. A setting is a bool, an int, a float or a str, or a number that may be None.
"""

import math
from collections.abc import Mapping
from dataclasses import Field, dataclass, field, fields
from functools import cache
from typing import Any, TypeVar, get_args, get_type_hints


class NotInstalled(Exception):
    """A game's rule or kind of question came from an app that the site no longer has."""


@dataclass(frozen=True)
class Setting:
    name: str
    type: type
    default: Any
    optional: bool  # It may be None.
    label: str = ""  # The default is its name, with spaces.
    help: str = ""
    choices: Mapping[str, str] | None = None  # Each value, and what a form calls it.
    limits: tuple[float, float] | None = None
    advice: str = ""  # This is said of a value outside the limits, in place of "Use 1 to 5."
    affects_scoring: bool = True  # If so, it is fixed once the game is played.

    def problem(self, value: Any) -> str:
        if value is None:
            return ""
        if self.limits and not self.limits[0] <= value <= self.limits[1]:
            least, most = (f"{limit:,.15g}" for limit in self.limits)
            allowed = f"{least} or more" if self.limits[1] == math.inf else f"{least} to {most}"
            return self.advice or f"Use {allowed}."
        return "Give a number." if self.type is float and not math.isfinite(value) else ""


def setting(default: Any, **details: Any) -> Any:
    """A dataclass field that is a setting. The details are those of `Setting`."""
    return field(default=default, metadata={"setting": details})


@dataclass(frozen=True)
class Configurable:
    @classmethod
    @cache
    def settings(cls) -> dict[str, Setting]:
        found, hints = {}, get_type_hints(cls)
        for each in fields(cls):
            if "setting" in each.metadata:
                types = get_args(hints[each.name]) or (hints[each.name],)
                found[each.name] = Setting(
                    each.name, types[0], each.default, len(types) > 1, **each.metadata["setting"]
                )
        return found

    def problems(self) -> dict[str, str]:
        """By setting, why it cannot work. Extend this to check several settings together."""
        reasons = {name: s.problem(getattr(self, name)) for name, s in self.settings().items()}
        return {name: reason for name, reason in reasons.items() if reason}


SETTINGS: dict[str, Setting] = {}  # Those of every registered class.
# These stand beside the settings in files and the API, on a game's page, and among the options of
# `gwap replay` and `gwap simulate`. Game adds the names of its own fields.
RESERVED_NAMES = {
    *("agreeing", "kind", "labels", "preset", "rule"),
    *("change_rule", "ended_slugs", "label_lines", "meaning", "rescore", "settings_file", "start"),
    *("answers", "commonest_share", "controls", "encoding", "out", "random_share", "seed", "tasks"),
    *("force_color", "help", "no_color", "pythonpath", "settings", "traceback", "truth"),
    *("verbosity", "version", "sheet", "header_row", "known_sheet", "known_header_row"),
    *("task_column", "worker_column", "label_column", "known_task_column", "known_label_column"),
}
C = TypeVar("C", bound=type[Configurable])


def add_to(registry: dict[str, Any], name: str, cls: C) -> C:
    """All settings share one form and one file, so a name has one meaning on the whole site."""
    if name in registry:
        raise ValueError(f"{registry[name].__name__} already has the name {name!r}.")
    if any(isinstance(value, Field) for value in vars(cls).values()):
        raise ValueError(f"{cls.__name__} has settings, so it needs @dataclass(frozen=True).")
    for key, own in cls.settings().items():
        if own.type not in (bool, int, float, str):
            raise ValueError(f"{cls.__name__}.{key} must be a bool, an int, a float or a str.")
        if SETTINGS[key] != own if key in SETTINGS else key in RESERVED_NAMES:
            raise ValueError(f"{cls.__name__} needs another name for {key!r}, which is in use.")
        if problem := own.problem(own.default):  # Every game on the site would hold this value.
            raise ValueError(f"{cls.__name__}.{key} needs another default. {problem}")
    registry[name] = cls
    SETTINGS.update(cls.settings())
    return cls
