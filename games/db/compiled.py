"""QuerySets that are turned into SQL once, for what runs on every answer.

The ORM takes longer to build a small query than the database takes to run it.

    @Query
    def open_rounds(game_id: int, player_id: int) -> QuerySet[Round]:
        return Round.objects.filter(game=game_id, player=player_id, number=None)

    open_rounds.first(game.pk, player.pk)

The function is called once, with a placeholder for each positional argument, so it must not branch
on them. A list stands for the values of an `__in`. Keyword arguments are passed as they are, and
each set of them is compiled apart.
"""

from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from functools import lru_cache
from typing import Any, Generic, NamedTuple, ParamSpec, TypeVar

from django.db import connections, models
from django.db.models.base import ModelState
from django.db.models.sql import UpdateQuery

from games.db.sql import execute_many, fetch

Arguments = ParamSpec("Arguments")
Row = TypeVar("Row")
Shape = tuple[tuple[type, int], ...]  # The type of each argument, and how many values it has.
Compiled = tuple[str, Sequence[Any], Callable[[list[Any]], list[Row]]]  # SQL, parameters, reader

FIELDS: dict[type, models.Field] = {
    int: models.BigIntegerField(),
    str: models.TextField(),
    dict: models.JSONField(),
    datetime: models.DateTimeField(),
}
MOST_SHAPES = 256  # For each query.


class Placeholder(models.Expression):
    def __init__(self, argument: int, value_type: type, count: int) -> None:
        super().__init__(output_field=FIELDS[value_type])
        self.argument, self.count = argument, count

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        slots = [Slot(self.argument, place, self.output_field) for place in range(self.count)]
        return ", ".join(["%s"] * self.count), slots


class Slot(NamedTuple):
    """Stands among a statement's parameters for one value of an argument."""

    argument: int
    place: int
    field: models.Field


def shape_of(arguments: Sequence[Any]) -> Shape:
    """A list's length is rounded up to a power of two, so that there are few shapes to compile."""
    return tuple(
        (type(given[0]), 1 << (len(given) - 1).bit_length())
        if isinstance(given, list)
        else (type(given), 1)
        for given in arguments
    )


def placeholders_for(shape: Shape) -> list[Placeholder]:
    return [Placeholder(argument, *of_one) for argument, of_one in enumerate(shape)]


def bind(parameters: Sequence[Any], arguments: Sequence[Any]) -> list[Any]:
    bound = []
    for value in parameters:
        if isinstance(slot := value, Slot):
            value = arguments[slot.argument]
            if isinstance(value, list):
                value = value[slot.place % len(value)]  # Spare places repeat its values.
            if not isinstance(value, int | str):
                value = slot.field.get_db_prep_value(value, connections["default"])
        bound.append(value)
    return bound


class Query(Generic[Arguments, Row]):
    """Calling it gives a list of models, or of the tuples of a `values_list()`."""

    def __init__(self, build: Callable[Arguments, models.QuerySet[Any, Row]]) -> None:
        self.build: Callable[..., models.QuerySet] = build
        self.compiled: Callable[..., Compiled[Row]] = lru_cache(MOST_SHAPES)(self.compile)

    def __call__(self, *arguments: Arguments.args, **constants: Arguments.kwargs) -> list[Row]:
        if [] in arguments:
            return []
        sql, parameters, read = self.compiled(shape_of(arguments), **constants)
        return read(fetch(sql, *bind(parameters, arguments)))

    def first(self, *arguments: Arguments.args, **constants: Arguments.kwargs) -> Row | None:
        return next(iter(self(*arguments, **constants)), None)

    def compile(self, shape: Shape, **constants: Any) -> Compiled[Row]:
        rows = self.build(*placeholders_for(shape), **constants)
        compiler: Any = rows.query.get_compiler("default")
        sql, parameters = compiler.as_sql()
        columns = [column for column, *_ in compiler.select]
        converters = compiler.get_converters(columns)
        make = model_maker(compiler.klass_info, columns) if rows.query.default_cols else tuple

        def read(rows: list[Any]) -> list[Any]:
            return list(map(make, compiler.apply_converters(rows, converters)))

        return sql, parameters, read


def model_maker(selected: dict[str, Any], columns: list[Any]) -> Callable[[Sequence[Any]], Any]:
    """Makes a row into the `selected` model. `select_related()` must follow no null key."""
    model, places = selected["model"], selected["select_fields"]
    names, first = [columns[place].target.attname for place in places], places[0]
    related = [
        (other["local_setter"], model_maker(other, columns))
        for other in selected.get("related_klass_infos", ())
    ]

    def make(row: Sequence[Any]) -> Any:
        # As unpickling does. A model's __init__ would add a tenth to the time of an answer.
        instance, state = model.__new__(model), ModelState()
        state.adding, state.db = False, "default"
        vars(instance).update(zip(names, row[first:], strict=False), _state=state)
        for attach, make_other in related:
            attach(instance, make_other(row))
        return instance

    return make


class Update(Generic[Arguments]):
    """Its function returns the rows to change and, by field, their new values."""

    def __init__(self, build: Callable[Arguments, tuple[models.QuerySet, dict[str, Any]]]) -> None:
        self.build: Callable[..., tuple[models.QuerySet, dict[str, Any]]] = build
        self.compiled = lru_cache(MOST_SHAPES)(self.compile)

    def __call__(self, *arguments: Arguments.args, **_: Arguments.kwargs) -> int:
        """Returns the number of rows changed."""
        return 0 if [] in arguments else self.each([arguments])

    def each(self, calls: Iterable[Sequence[Any]]) -> int:
        """Run it for each set of arguments, in one round trip. They must have one shape."""
        if not (calls := list(calls)):
            return 0
        sql, parameters = self.compiled(shape_of(calls[0]))
        return execute_many(sql, [bind(parameters, arguments) for arguments in calls])

    def compile(self, shape: Shape) -> tuple[str, Sequence[Any]]:
        rows, values = self.build(*placeholders_for(shape))
        query: Any = rows.query.chain(UpdateQuery)
        query.add_update_values(values)
        sql, parameters = query.get_compiler("default").as_sql()
        return sql, parameters
