"""A game's settings and labels as one TOML file. A preset is such a file."""

import tomllib
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomli_w
from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.db import models

from games.catalog.models import COLUMNS, MAX_LABELS, SETTING_COLUMNS, Game, Label
from games.catalog.setting_fields import setting_field
from games.design.changes import changing
from games.inference.rules.paper import agreeing_for, steps_for
from games.inference.settings import SETTINGS
from games.tables.names import fold

MAX_BYTES = 1_000_000
PRESET_FILES = {path.stem: path for path in sorted(Path(__file__).parent.glob("presets/*.toml"))}
# A preset's first line is a comment with its title. It has no `name`, so it renames no game.
PRESETS = {
    name: path.read_text("utf-8").splitlines()[0].removeprefix("# ")
    for name, path in PRESET_FILES.items()
}
NOT_IN_FILES = ("slug", "state", "cover", "extra_settings")  # The last has a key for each entry.
FILE_COLUMNS = [name for name in SETTING_COLUMNS if name not in NOT_IN_FILES]
KEYS = {"kind_name": "kind", "rule_name": "rule"}  # Any other field's key is its name.
LABEL_FIELDS = {f.name: f for f in Label._meta.fields if f.name in ("name", "description")}
AGREEING: models.Field = models.IntegerField(name="agreeing")
# Django would take `name = 3` and `round_size = 2.5`, and change them.
TYPES = {
    models.BooleanField: ((bool,), "true or false"),
    models.IntegerField: ((int,), "a whole number"),
    models.FloatField: ((int, float), "a number"),
    models.JSONField: ((list,), "a list"),
}


@dataclass(frozen=True)
class Settings:
    values: dict[str, Any]  # By field or setting. Those that are left out stay as they are.
    label_values: list[dict[str, str]]

    @property
    def labels(self) -> list[str]:
        return [label["name"] for label in self.label_values]

    def apply(self, game: Game) -> None:
        """Set the fields, unsaved. Raises ValidationError if they do not work together."""
        wanted = set(map(fold, self.labels))
        held = game.label_names.values() if game.pk and wanted else ()
        if lost := [name for name in held if fold(name) not in wanted]:
            advice = "Add them to the file, or first rename or delete them in the game's settings."
            raise ValidationError({"labels": f"The game would lose {', '.join(lost)}. {advice}"})
        game.set_settings(self.values)
        game.clean()
        if problems := game.kind.label_problems(self.labels or game.label_names.values()):
            raise ValidationError({"labels": problems})

    def save_labels(self, game: Game) -> None:
        """Add or update the labels of a saved game. None is deleted."""
        held = {fold(label.name): label for label in game.labels.all()}
        for position, values in enumerate(self.label_values):
            label = held.get(fold(values["name"])) or Label(game=game)
            for name, value in {**values, "position": position}.items():
                setattr(label, name, value)
            label.save()


def fields_by_key() -> dict[str, models.Field]:
    """Every key of a settings file but `agreeing` and `labels`."""
    return {KEYS.get(name, name): setting_field(name) for name in [*FILE_COLUMNS, *SETTINGS]}


def read_settings(source: str | Path | bytes) -> Settings:
    """Read a preset by its name, a file, or a file's bytes. Raises ValidationError."""
    return settings_from(read_toml(source))


def settings_from(table: dict[str, Any]) -> Settings:
    labels = table.pop("labels", [])
    values = cleaned(table, fields_by_key() | {"agreeing": AGREEING})
    if (agreeing := values.pop("agreeing", None)) is not None:
        if not 1 <= agreeing <= 1000:
            raise ValidationError({"agreeing": "Use 1 to 1000."})
        if values.keys() & {"delta", "threshold"}:
            raise ValidationError({"agreeing": "It sets delta and threshold. Give it or them."})
        values |= steps_for(agreeing)
    return Settings(values, cleaned_labels(labels))


def read_toml(source: str | Path | bytes) -> dict[str, Any]:
    if not isinstance(source, bytes):
        try:
            with PRESET_FILES.get(source, Path(source)).open("rb") as file:  # type: ignore[arg-type]
                source = file.read(MAX_BYTES + 1)
        except OSError as error:
            raise ValidationError(
                f"Cannot read {source!s}: {error.strerror}. The presets are {', '.join(PRESETS)}."
            ) from None
    if len(source) > MAX_BYTES:
        raise ValidationError(f"A settings file has up to {MAX_BYTES:,} bytes.")
    try:
        return tomllib.loads(source.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise ValidationError(f"This is not a TOML file in UTF-8: {error}") from None


def cleaned(table: dict[str, Any], fields: dict[str, models.Field]) -> dict[str, Any]:
    values, problems = {}, {}
    for key, value in table.items():
        try:
            if key not in fields:
                raise ValidationError(f"There is no such setting. Use {', '.join(fields)}.")
            values[fields[key].name] = cleaned_value(value, fields[key])
        except ValidationError as error:
            problems[key] = error
    if problems:
        raise ValidationError(problems)
    return values


def cleaned_value(value: Any, field: models.Field) -> Any:
    if field.null and value == "":  # TOML has no null.
        return None
    wanted = (types for base, types in TYPES.items() if isinstance(field, base))
    types, words = next(wanted, ((str,), "text in quotes"))
    if type(value) not in types or (isinstance(value, str) and "\0" in value):
        raise ValidationError(f"Give {words}.")
    if field.choices and value not in (choices := dict(field.flatchoices)):
        raise ValidationError(f"Choose from {', '.join(choices)}.")
    return field.clean(value, None)


def cleaned_labels(labels: Any) -> list[dict[str, str]]:
    if not isinstance(labels, list) or len(labels) > MAX_LABELS:
        raise ValidationError({"labels": f"Give a list of up to {MAX_LABELS}."})
    found: dict[str, dict[str, str]] = {}
    for number, label in enumerate(labels, 1):
        table = label if isinstance(label, dict) else {"name": label}
        try:
            values = cleaned({"name": ""} | table, LABEL_FIELDS)
        except ValidationError as error:
            problems = [f"In label {number}, {text}" for text in in_sentences(error)]
            raise ValidationError({"labels": problems}) from None
        name = values["name"] = values["name"].strip()
        if not name or found.setdefault(fold(name), values) is not values:
            raise ValidationError(
                {"labels": f"Label {number}, “{name}”, is empty or is there twice."}
            )
    return list(found.values())


def by_key(error: ValidationError) -> dict[str, list[str]]:
    """The problems of some settings, by their keys in a file and in the API."""
    problems = ValidationError(error.update_error_dict({})).message_dict
    return {KEYS.get(name, name): messages for name, messages in problems.items()}


def in_sentences(error: ValidationError) -> list[str]:
    """Each problem once, after the keys that have it, as in `delta, threshold: ...`."""
    keys_with = defaultdict(list)
    for key, messages in by_key(error).items():
        keys_with[" ".join(messages)].append(key)
    return [
        problem if keys == [NON_FIELD_ERRORS] else f"{', '.join(keys)}: {problem}"
        for problem, keys in keys_with.items()
    ]


def dump_settings(game: Game) -> str:
    return tomli_w.dumps(settings_table(game))


def settings_table(game: Game) -> dict[str, Any]:
    """What the game's settings file holds, by key."""
    table: dict[str, Any] = {}
    steps = {"delta": game.delta, "threshold": game.threshold}
    agreeing = agreeing_for(**steps)
    has_shorthand = agreeing is not None and steps_for(agreeing) == steps
    # Without the settings of apps that the game does not use, the file loads on any site.
    wanted = {*COLUMNS, *game.kind.settings(), *game.rule.settings()}
    for key, field in fields_by_key().items():
        if has_shorthand and key in steps:
            table["agreeing"] = agreeing
        elif field.name in wanted:
            table[key] = "" if (value := game.setting(field.name)) is None else value
    table["labels"] = list(game.labels.values(*LABEL_FIELDS))
    return table


def load_settings(game: Game, settings: Settings) -> list[str]:
    """Returns the keys that changed. Raises ValidationError, and then nothing has."""
    with changing(game.pk) as game:
        # The game also keeps the settings of rules that it does not use, which its file lacks.
        before = game.extra_settings | settings_table(game)
        settings.apply(game)
        game.save()
        settings.save_labels(game)
        after = game.extra_settings | settings_table(game)
    return [key for key, value in after.items() if before.get(key) != value]
