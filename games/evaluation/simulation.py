"""A game played to its end by a simulated crowd."""

from collections.abc import Iterator, Mapping
from itertools import count, islice
from random import Random
from typing import NamedTuple

from games.evaluation.crowd import Person, SimulatedCrowd, SimulatedTask
from games.evaluation.engine import Engine
from games.evaluation.results import Results, results_of
from games.inference.rules.base import Rule

ONLINE = 20  # So many players take turns. A newcomer replaces each one who leaves.
HOPELESS = 2000  # A game is given up after so many rounds in a row that weigh nothing.


class Preset(NamedTuple):
    tasks: int
    labels: int
    agreeing: int


PRESETS = {"land-cover": Preset(1000, 5, 3), "night-knights": Preset(27_700, 6, 4)}


def simulate(
    rule: Rule, crowd: SimulatedCrowd, tasks: int, controls: int, seed: int
) -> tuple[Results, dict[str, str]]:
    """The results and the truth. One seed gives every rule the same tasks and newcomers."""
    rng = Random(seed)
    items = dict(enumerate(crowd.items(controls, tasks, rng)))
    known = {pk: item.truth if pk < controls else "" for pk, item in items.items()}
    engine = Engine(rule, known, Random(rng.random()))
    play_until(0, engine, items, ((player, crowd.person(rng)) for player in count()))
    names = [f"task-{pk + 1}" for pk in items]
    workers = [f"simulated-{player + 1}" for player in range(max(engine.lines) + 1)]
    return results_of(engine, names, workers), {names[pk]: item.truth for pk, item in items.items()}


def play_until(
    left: int,
    engine: Engine,
    items: Mapping[int, SimulatedTask],
    people: Iterator[tuple[int, Person]],
) -> None:
    """Stops when only `left` tasks are open, or when the settings let no round count."""
    online, idle = list(islice(people, ONLINE)), 0
    while engine.open > left and idle < HOPELESS:
        seat = engine.rng.randrange(ONLINE)
        player, person = online[seat]
        played = play_round(engine, items, player, person)
        idle = 0 if played and engine.rounds[-1].weighing.reliability else idle + 1
        stays = played and person.rounds > 1
        online[seat] = (
            (player, person._replace(rounds=person.rounds - 1)) if stays else next(people)
        )


def play_round(
    engine: Engine, items: Mapping[int, SimulatedTask], player: int, person: Person
) -> bool:
    today = person.in_round(engine.rng)
    return engine.play(player, lambda pk: today.answer(items[pk], engine.rule.labels, engine.rng))
