"""A model field for every setting, from which forms, settings files and the API make theirs."""

from typing import cast

from django.db import models

from games.catalog.models import COLUMNS, Game, declared
from games.inference.settings import SETTINGS

FIELD_CLASSES: dict[type, type[models.Field]] = {
    bool: models.BooleanField,
    int: models.IntegerField,
    float: models.FloatField,
    str: models.TextField,
}


def setting_field(name: str) -> models.Field:
    """A column of Game. For a setting that has none, the field that its column would be."""
    if name in COLUMNS:
        return cast(models.Field, Game._meta.get_field(name))
    field = FIELD_CLASSES[SETTINGS[name].type](**declared(name))
    field.set_attributes_from_name(name)
    field.model = Game
    return field
