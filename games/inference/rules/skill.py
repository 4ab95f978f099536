"""How likely a player is to give a label, for each label that may be the true one.

This is Dawid and Skene's confusion matrix, made to work from a handful of answers. Each estimate
is shrunk toward a broader one: a player's matrix toward the crowd's at the player's accuracy, that
accuracy toward the crowd's, and the crowd's matrix toward even errors.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import fsum, log

from games.inference.state import (
    Confusion,
    CrowdState,
    Knowledge,
    PlayedCard,
    PlayerState,
    TaskState,
)

# How many answers each broader estimate is worth.
PLAYER_ROW, PLAYER_ACCURACY = 15, 8
CROWD_ROW, CROWD_ERRORS, CROWD_ACCURACY = 50, 5, 20
CROWD_LAPSES = 30  # The first guess at the crowd's lapses counts as so many rounds.
EVEN_SHARES = 50  # Each label starts as if it had so many solved tasks.
FIRST_SKILL = 0.7  # An unknown crowd is given this skill. 0 is guessing, and 1 is never wrong.
FULL_CREDIT = 0.6  # From this skill on, a player's answer counts as a whole real one.
FIRST_LAPSES, FEWEST_LAPSES = 0.03, 0.015
USUAL_LAPSES, LEAST_TRUST = 0.07, 0.45

# The rule's own verdicts teach it less than an expert's label does, so that it cannot run away.
CONTROL, OWN_VERDICT, CROWD_VERDICT = 1.5, 0.4, 0.12
LEAST_SHARE = 0.02  # A smaller share of a posterior is not worth storing.
CROWD_VOICE = 25  # After so many answers, a player tells half as much about the crowd.
ROUNDS_VOICE = 3  # After so many rounds, a player's lapses tell half as much about it.
RECENT_ROUNDS = 30
MEMORY = 300  # Past so many answers a row's counts are halved, so that players can change.


class CrowdModel:
    """The estimates at one moment. Sums use fsum, as a stored matrix comes back in any order."""

    def __init__(self, labels: Sequence[str], crowd: CrowdState) -> None:
        self.labels, self.chance = labels, 1 / len(labels)
        seen, right, total = totals(crowd.confusion)
        first = FIRST_SKILL + (1 - FIRST_SKILL) * self.chance
        self.accuracy = (right + CROWD_ACCURACY * first) / (total + CROWD_ACCURACY)
        self.prior = normalised([crowd.shares.get(label, 0) + EVEN_SHARES for label in labels])
        self.lapse_rate = (crowd.lapses + CROWD_LAPSES * FIRST_LAPSES) / (
            crowd.rounds + CROWD_LAPSES
        )
        # Guessers who are not yet found out pass for real players, so with many, answers say less.
        self.trust = min(1, max(USUAL_LAPSES / self.lapse_rate, LEAST_TRUST))
        self.measured: dict[int, tuple[float, float, dict[str, float]]] = {}
        self.chances: dict[int, dict[str, list[float]]] = defaultdict(dict)
        self.rows = []
        for label in labels:
            row, count = dict(crowd.confusion.get(label, ())), seen.get(label, 0)
            hits = row.get(label, 0)
            ease = odds((hits + CROWD_ROW * self.accuracy) / (count + CROWD_ROW))
            self.rows.append((label, row, ease / odds(self.accuracy), count - hits + CROWD_ERRORS))

    def measure(self, player: Confusion) -> tuple[float, float, dict[str, float]]:
        """The player's accuracy, and on how many answers it rests, in all and by true label."""
        if id(player) not in self.measured:
            seen, right, total = totals(player)
            accuracy = (right + PLAYER_ACCURACY * self.accuracy) / (total + PLAYER_ACCURACY)
            self.measured[id(player)] = accuracy, total, seen
        return self.measured[id(player)]

    def forget(self, player: Confusion) -> None:
        """Call after changing a matrix that was measured."""
        self.measured.pop(id(player), None)
        self.chances.pop(id(player), None)

    def lapses_of(self, player: PlayerState) -> float:
        """The chance, before any evidence, that the player's round is answered at random."""
        rate = self.lapse_rate if player.lapse_rate is None else player.lapse_rate
        return min(max(rate, FEWEST_LAPSES), 1 - FEWEST_LAPSES)

    def credit(self, player: Confusion) -> float:
        """How far a careful round of theirs counts as a real answer, from 0 to 1."""
        skill = (self.measure(player)[0] - self.chance) / (1 - self.chance)
        return min(1.0, max(0.0, skill / FULL_CREDIT))

    def likelihoods(self, player: Confusion, given: str) -> list[float]:
        """For each true label, the chance that the player gives `given` in a careful round."""
        if given in (known := self.chances[id(player)]):
            return known[given]
        accuracy, _, seen = self.measure(player)
        skill, even = odds(accuracy), CROWD_ERRORS / (len(self.labels) - 1)
        chances = known[given] = []
        for label, row, ease, errors in self.rows:
            miss = 1 / (1 + skill * ease)
            expected = 1 - miss if label == given else miss * (row.get(given, 0) + even) / errors
            if label in seen:
                count = player[label].get(given, 0)
                expected = (count + PLAYER_ROW * expected) / (seen[label] + PLAYER_ROW)
            chances.append(expected)
        return chances

    def strength(self, accuracy: float) -> float:
        """What an answer of that accuracy adds to its label's log odds."""
        return log(odds(accuracy) * (len(self.labels) - 1))


def totals(confusion: Confusion) -> tuple[dict[str, float], float, float]:
    seen = {label: fsum(row.values()) for label, row in confusion.items()}
    return seen, fsum([row.get(label, 0) for label, row in confusion.items()]), fsum(seen.values())


def odds(chance: float) -> float:
    return chance / max(1 - chance, 1e-9)


def normalised(weights: Iterable[float]) -> list[float]:
    weights = list(weights)
    total = sum(weights)
    return [weight / total for weight in weights]


def learn_from_control(card: PlayedCard, player: int, known: Knowledge) -> None:
    task, own = card.task, known.players[player].confusion
    if task.solved_in:  # It was promoted under another rule, so no expert gave its label.
        return
    heard = voice(own)
    count(own, task.label, card.label, CONTROL)
    if card.label:
        # Or the crowd's matrix would be that of a few much-shown controls.
        shown = 1 + sum(task.votes.values())
        count(known.crowd.confusion, task.label, card.label, CONTROL * heard / shown)


def learn_from_verdict(task: TaskState, known: Knowledge) -> None:
    crowd = known.crowd
    likely = [(label, share) for label, share in task.scores.items() if share >= LEAST_SHARE]
    for label, share in likely:
        crowd.shares[label] = crowd.shares.get(label, 0.0) + share
    for player, given, _ in task.ballots:
        own = known.players[player].confusion
        heard = voice(own)
        for label, share in likely:
            count(own, label, given, OWN_VERDICT * share)
            count(crowd.confusion, label, given, CROWD_VERDICT * heard * share)


def learn_from_round(player: PlayerState, crowd: CrowdState, expected: float, lapse: float) -> None:
    """`expected` and `lapse` are the chances that the round was random, before and after it."""
    player.lapse_rate = expected + (lapse - expected) / min(player.rounds + 1, RECENT_ROUNDS)
    heard = 1 / (1 + (player.rounds - 1) / ROUNDS_VOICE)
    crowd.rounds += heard
    crowd.lapses += heard * lapse


def voice(own: Confusion) -> float:
    """A newcomer is expected to be like most players, not like the few who give most answers."""
    return 1 / (1 + totals(own)[2] / CROWD_VOICE)


def count(confusion: Confusion, truth: str, given: str, weight: float) -> None:
    row = confusion.setdefault(truth, {})
    row[given] = round(row.get(given, 0.0) + weight, 5)
    if row[given] > MEMORY:
        confusion[truth] = {label: round(times / 2, 5) for label, times in row.items()}
