"""A game's settings and labels as one TOML file. A preset is such a file."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomli_w
from django.core.exceptions import ValidationError
from django.db import models

from games.catalog.models import MAX_LABELS, Game, Label, locked_game
from games.design.readiness import Unplayable, check_answerable, keep_playable
from games.inference.rules.paper import PaperRule, steps_for
from games.tables.names import fold

MAX_BYTES = 1_000_000
PRESET_FILES = {path.stem: path for path in sorted(Path(__file__).parent.glob("presets/*.toml"))}
# A preset's first line is a comment with its title. It has no `name`, so it renames no game.
PRESETS = {
    name: path.read_text("utf-8").splitlines()[0].removeprefix("# ")
    for name, path in PRESET_FILES.items()
}
FIELDS = {
    field.name.removesuffix("_name"): field
    for field in Game._meta.fields
    if field.editable
    and field.name not in ("id", "slug", "state")
    and not isinstance(field, models.FileField)
}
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
    values: dict[str, Any]  # by the name of the game's field; what is left out stays as it is
    label_values: list[dict[str, str]]

    @property
    def labels(self) -> list[str]:
        return [label["name"] for label in self.label_values]

    def apply(self, game: Game) -> None:
        """Set the fields, unsaved. Raises ValidationError if they do not suit the game."""
        changed = {name for name, value in self.values.items() if getattr(game, name) != value}
        if game.pk and (reasons := self.conflicts(game, changed)):
            raise ValidationError(reasons)
        for name, value in self.values.items():
            setattr(game, name, value)
        try:
            game.clean()
            check_answerable(game, changed)
            if problems := game.kind.label_problems(self.labels or game.label_names.values()):
                raise ValidationError({"labels": problems})
        except ValidationError as error:
            raise keyed(error) from None

    def conflicts(self, game: Game, changed: set[str]) -> list[str]:
        """Why the settings would spoil what a saved game holds."""
        reasons = []
        if "kind_name" in changed and game.tasks.exists():
            reasons.append(
                f"kind: It stays “{game.kind_name}”, as the game's tasks were imported for that."
            )
        if game.rounds_closed and (fixed := changed & game.scoring_settings):
            keys = ", ".join(key for key, field in FIELDS.items() if field.name in fixed)
            reasons.append(
                f"{keys}: Answers were scored under the present rule. Use “Change the rule” in "
                "the game's settings, which first shows how many labels would change."
            )
        held, wanted = game.label_names.values(), set(map(fold, self.labels))
        if wanted and (lost := [name for name in held if fold(name) not in wanted]):
            reasons.append(
                f"labels: The game would lose {', '.join(lost)}. "
                "Add them to the file, or first rename or delete them in the game's settings."
            )
        added = wanted - set(map(fold, held))
        if added and not game.kind.labels_may_change and game.rounds.exists():
            reasons.append("labels: None can be added, as earlier players were not offered it.")
        if added and game.labels_rescore:
            reasons.append(
                "labels: Under this rule a new label has every answer scored again, which can "
                "change results. To do that, add it in the game's settings."
            )
        return reasons

    def save_labels(self, game: Game) -> None:
        """Add or update the labels of a saved game. None is deleted."""
        held = {fold(label.name): label for label in game.labels.all()}
        for position, values in enumerate(self.label_values):
            label = held.get(fold(values["name"])) or Label(game=game)
            for name, value in {**values, "position": position}.items():
                setattr(label, name, value)
            label.save()


def read_settings(source: str | Path | bytes) -> Settings:
    """Read a preset by its name, a file, or a file's bytes. Raises ValidationError."""
    return settings_from(read_toml(source))


def settings_from(table: dict[str, Any]) -> Settings:
    labels = table.pop("labels", [])
    values = cleaned(table, FIELDS | {"agreeing": AGREEING})
    if (agreeing := values.pop("agreeing", None)) is not None:
        if not 1 <= agreeing <= 1000:
            raise ValidationError("agreeing: Use 1 to 1000.")
        if values.keys() & {"delta", "threshold"}:
            raise ValidationError("agreeing: It sets delta and threshold. Give it or them.")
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
        raise keyed(ValidationError(problems))
    return values


def cleaned_value(value: Any, field: models.Field) -> Any:
    if field.null and value == "":  # TOML has no null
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
        raise ValidationError(f"labels: Give a list of up to {MAX_LABELS}.")
    found: dict[str, dict[str, str]] = {}
    for number, label in enumerate(labels, 1):
        table = label if isinstance(label, dict) else {"name": label}
        try:
            values = cleaned({"name": ""} | table, LABEL_FIELDS)
        except ValidationError as error:
            raise ValidationError([f"label {number}, {text}" for text in error.messages]) from None
        name = values["name"] = values["name"].strip()
        if not name or found.setdefault(fold(name), values) is not values:
            raise ValidationError(f"label {number}: “{name}” is empty, or is there twice.")
    return list(found.values())


def keyed(error: ValidationError) -> ValidationError:
    """The same problems, each starting with its key in the file."""
    if not hasattr(error, "error_dict"):
        return error
    keys = {field.name: key for key, field in FIELDS.items()}
    problems = error.message_dict.items()
    return ValidationError([f"{keys.get(k, k)}: {' '.join(texts)}" for k, texts in problems])


def dump_settings(game: Game) -> str:
    table: dict[str, Any] = {}
    rule = PaperRule(delta=game.delta, threshold=game.threshold)
    plain = steps_for(rule.agreeing) if not rule.problems() else {}
    if plain != {"delta": game.delta, "threshold": game.threshold}:
        plain = {}
    for key, field in FIELDS.items():
        if key in plain:
            table["agreeing"] = rule.agreeing
        else:
            table[key] = "" if (value := getattr(game, field.name)) is None else value
    table["labels"] = list(game.labels.values(*LABEL_FIELDS))
    return tomli_w.dumps(table)


def load_settings(game: Game, settings: Settings) -> list[str]:
    """Returns the keys that changed. Raises ValidationError, and then nothing has."""
    with locked_game(game.pk) as game:
        before = tomllib.loads(dump_settings(game))
        settings.apply(game)
        game.save()
        settings.save_labels(game)
        after = tomllib.loads(dump_settings(game))
        changed = [key for key, value in after.items() if before.get(key) != value]
        # Play can use up controls. That must not keep a designer from fixing a typo.
        if "controls_per_round" in changed:
            try:
                keep_playable(game)
            except Unplayable as refusal:
                raise ValidationError(f"controls_per_round: {refusal}") from None
    return changed
