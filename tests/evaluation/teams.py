"""A few simulated players, each right with a set chance, in a game that has few controls."""

from itertools import cycle
from random import Random

from games.evaluation.engine import Engine
from games.inference.rules.paper import PaperRule


class Team:
    def __init__(self, rule=PaperRule, labels="ab", tasks=1000, controls=4, seed=0):
        self.labels, self.rng = labels, Random(seed)
        self.truth = dict(zip(range(controls + tasks), cycle(labels)))
        known = {pk: label if pk < controls else "" for pk, label in self.truth.items()}
        self.engine = Engine(rule(labels=tuple(labels)), known, self.rng)

    def play(self, player, accuracy=1.0, answer=None):
        """The round's weight, or None if there was no round to deal."""

        def judge(pk):
            others = self.labels.replace(self.truth[pk], "")
            return self.truth[pk] if self.rng.random() < accuracy else self.rng.choice(others)

        if self.engine.play(player, answer or judge):
            return self.engine.rounds[-1].weighing.reliability
        return None

    def play_out(self, players, accuracy, order="in turns"):
        """Yields after each round."""
        waiting = list(range(players))
        while waiting:
            player = waiting.pop(self.rng.randrange(len(waiting)) if order == "at random" else 0)
            if self.play(player, accuracy) is not None:
                waiting.insert(0 if order == "one after another" else len(waiting), player)
                yield

    def solved_rightly(self):
        tasks = self.engine.tasks.items()
        return sum(bool(task.solved_in) and task.label == self.truth[pk] for pk, task in tasks)
