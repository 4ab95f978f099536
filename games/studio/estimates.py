"""How much play a game needs: a small simulated game with its settings, scaled up."""

from dataclasses import replace
from functools import lru_cache
from math import ceil
from typing import NamedTuple

from games.evaluation.crowd import SimulatedCrowd
from games.evaluation.simulation import simulate
from games.inference.rules.base import Rule

# These keep the simulation within the time that a page may take.
MOST_CARDS, FEWEST_TASKS, MOST_CONTROLS, MOST_LABELS = 6000, 20, 100, 8
# About the simulated crowd's mean in a long game. A small one ends before its keenest players do.
MEAN_ROUNDS = 10


class Estimate(NamedTuple):
    answers: int  # This includes the answers to controls.
    rounds: int
    players: int
    rounds_each: int = MEAN_ROUNDS


def estimate(rule: Rule, tasks: int, controls: int) -> Estimate | None:
    """None if there is nothing to simulate, or it would be slow. Assumes the controls to open."""
    if not rule.question.one_of_a_list:  # Simulated players can answer no other kind.
        return None
    worst = ceil(rule.cap * rule.round_size / (rule.round_size - rule.controls_per_round))
    small = min(tasks, MOST_CARDS // worst)
    if not tasks or len(rule.labels) < 2 or small < min(tasks, FEWEST_TASKS):
        return None
    controls = max(2 * rule.controls_per_round, min(controls, MOST_CONTROLS))
    answers, rounds, players = play(
        replace(rule, labels=rule.labels[:MOST_LABELS]), small, controls
    )
    scale = tasks / small
    players = max(players, ceil(rounds * scale / MEAN_ROUNDS))
    return Estimate(roughly(answers * scale), roughly(rounds * scale), roughly(players))


@lru_cache
def play(rule: Rule, tasks: int, controls: int) -> tuple[int, int, int]:
    answers = simulate(rule, SimulatedCrowd(rule.labels), tasks, controls, seed=0)[0].answers
    return len(answers), len({a.round for a in answers}), len({a.worker for a in answers})


def roughly(number: float) -> int:
    return round(float(f"{number:.2g}"))
