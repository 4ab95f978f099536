"""A recorded log, played again under a rule that sees an answer only once it has dealt the task."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from math import ceil
from random import Random

from games.evaluation.engine import Engine
from games.evaluation.log import Answer
from games.evaluation.results import Results, results_of
from games.inference.rules.base import Rule

ANSWERS_PER_ARRIVAL = 4  # It is the same under every rule, so that all meet the same crowd.
FEWEST_CONTROLS, MOST_CONTROLS = 10, 300


def replay(rule: Rule, log: Sequence[Answer], controls: Mapping[str, str], seed: int) -> Results:
    names = sorted({answer.task for answer in log})
    workers = sorted({answer.worker for answer in log})
    task_ids = {name: number for number, name in enumerate(names)}
    players = {name: number for number, name in enumerate(workers)}
    said: dict[int, dict[int, str]] = defaultdict(dict)
    for task, worker, label in log:
        said[players[worker]][task_ids[task]] = label

    rng = Random(seed)
    line = rng.sample(range(len(names)), len(names))
    arrivals = [p for p in sorted(said) for _ in range(ceil(len(said[p]) / ANSWERS_PER_ARRIVAL))]
    rng.shuffle(arrivals)

    engine = Engine(rule, {pk: controls.get(names[pk], "") for pk in line}, rng, said)
    for player in arrivals:
        engine.play(player, said[player].__getitem__)
    return results_of(engine, names, workers)


def control_count(tasks: int) -> int:
    """A tenth of the tasks, within bounds."""
    return max(FEWEST_CONTROLS, min(MOST_CONTROLS, tasks // 10))


def sample_controls(truth: Mapping[str, str], seed: int) -> dict[str, str]:
    """At least half of the truth is kept back, to measure accuracy on."""
    count = min(control_count(len(truth)), len(truth) // 2)
    return {task: truth[task] for task in Random(seed).sample(sorted(truth), count)}
