"""The adaptive rule: a task's scores are its labels' posterior chances, given who answered what.

docs/adaptive.md gives the method and the reasons.
"""

from dataclasses import dataclass
from itertools import compress
from math import prod
from operator import mul
from random import Random

from games.inference.dealing import Hand, Pools
from games.inference.grading import is_gradable, is_missed
from games.inference.rules.base import Rule, register
from games.inference.rules.calibration import calibrated, record_trial
from games.inference.rules.routing import best_first, controls_wanted
from games.inference.rules.skill import (
    CrowdModel,
    learn_from_control,
    learn_from_round,
    learn_from_verdict,
    normalised,
    odds,
)
from games.inference.settings import setting
from games.inference.state import (
    CrowdState,
    Knowledge,
    Outcome,
    PlayedCard,
    PlayedRound,
    TaskState,
    expert_pool,
)

PATIENCE = 0.7  # Each real answer past the second allows this much more doubt.
MOST_DOUBT = 0.3
SUPPORT = 1.5  # The top label needs so many real answers. A guess that agrees is not one.


@register
@dataclass(frozen=True)
class AdaptiveRule(Rule):
    name, title = "adaptive", "as few answers as each task needs"
    learns = has_confidence = True
    deals_promoted = False
    agreeing = 2
    default_cap = 20

    certainty: float = setting(
        0.95,
        help="A task is solved when more players would agree with this chance. "
        "Higher takes more answers.",
        limits=(1 - MOST_DOUBT, 0.9999),
    )

    def problems(self) -> dict[str, str]:
        found = super().problems()
        if not self.question.one_of_a_list:
            found["rule_name"] = (
                "The adaptive rule learns which label each player takes for which, so it needs "
                "questions with one label from a list. Choose the paper rule."
            )
        return found

    def describe(self) -> str:
        return (
            "The game learns which labels each player gets right. Two or more players who agree "
            f"solve a task, once their label is {100 * self.certainty:g}% likely. A round has "
            f"{self.round_size} cards, with at most {self.controls_per_round} as controls, "
            "and fewer for players whom the game knows."
        )

    def describe_method(self) -> str:
        return (
            f"The `{self.name}` rule learnt which labels each player confuses, and solved a task "
            f"once more players\nwould agree with its label with a chance of {self.certainty}."
        )

    def describe_scores(self) -> str:
        return "Each score is the chance of that label, given who answered what."

    def choose(self, pools: Pools, player: int, known: Knowledge, rng: Random) -> Hand:
        model, state = CrowdModel(self.labels, known.crowd), known.players[player]
        wanted = min(self.controls_per_round, int(controls_wanted(model, state) + rng.random()))
        controls = pools.controls(wanted, [expert_pool])
        count = self.round_size - len(controls)
        offers = pools.open_tasks(count)
        tasks = best_first(offers, model, state, self.certainty, needs_check=not controls)
        return Hand(tasks[:count], controls, len(controls))

    def score(
        self, round: PlayedRound, errors: float, answers: list[PlayedCard], known: Knowledge
    ) -> tuple[float, list[bool]]:
        model, player = CrowdModel(self.labels, known.crowd), known.players[round.player]
        own, lapses = player.confusion, model.lapses_of(player)
        miss = (1 - model.measure(own)[0]) / (1 - model.chance)
        controls = [c for c in round.cards if is_gradable(c) and c.outcome != Outcome.UNANSWERED]

        # How much likelier each answer is from a careful round than from a random one.
        cards = answers + [card for card in controls if card.label]
        fits = [self.fit(model, model.likelihoods(own, card.label), card) for card in cards]
        unanswered = errors - sum(is_missed(self.question, c) for c in controls if c.label)
        care = odds(1 - lapses) * prod(fits) * miss**unanswered

        # An answer is weighed by the rest of its round, or disagreeing would discredit itself.
        cares = [care / (care + fit) for fit in fits]
        for card, weight in zip(cards[len(answers) :], cares[len(answers) :], strict=True):
            self.try_on_control(model, card, round.player, weight, known)
        for card in controls:
            learn_from_control(card, round.player, known)
            model.forget(own)

        verdicts = []
        for card, weight in zip(answers, cares, strict=False):
            card.task.ballots.append([round.player, card.label, weight])
            self.update_scores(model, card.task, model.prior, card.task.ballots, known)
            verdicts.append(self.is_solved(model, card.task, known))
        for card in compress(answers, verdicts):
            learn_from_verdict(card.task, known)
        learn_from_round(player, known.crowd, lapses, 1 / (1 + care))
        return max(care / (1 + care), 1e-6), verdicts

    def fit(self, model: CrowdModel, likelihoods: list[float], card: PlayedCard) -> float:
        if card.control:
            return likelihoods[self.labels.index(card.task.label)] / model.chance
        if not card.task.scores:
            return 1.0
        return float(sum(map(mul, likelihoods, self.scores(card.task))) / model.chance)

    def scores(self, task: TaskState) -> list[float]:
        return [task.scores.get(label, 0.0) for label in self.labels]

    def update_scores(
        self,
        model: CrowdModel,
        task: TaskState,
        start: list[float],
        ballots: list,
        known: Knowledge,
    ) -> None:
        """Bayes' rule, with what is known of each ballot's player now."""
        chances = start
        for player, label, care in ballots:
            careful = model.likelihoods(known.players[player].confusion, label)
            guess = (1 - care) * model.chance
            evidence = [(care * chance + guess) ** model.trust for chance in careful]
            chances = normalised(map(mul, chances, evidence))
        task.scores = dict(zip(self.labels, chances, strict=True))

    def is_solved(self, model: CrowdModel, task: TaskState, known: Knowledge) -> bool:
        label = max(self.labels, key=task.scores.__getitem__)
        heard, support = 0.0, 0.0
        for player, given, care in task.ballots:
            credit = care * model.credit(known.players[player].confusion)
            heard, support = heard + credit, support + credit * (given == label)
        # A task that is slow to settle is a hard one, where further answers help less.
        doubt = (1 - self.certainty) * (1 + PATIENCE * max(0, heard - self.agreeing))
        sure = 1 - task.scores[label] <= min(doubt, MOST_DOUBT)
        return sure and support >= SUPPORT

    def try_on_control(
        self, model: CrowdModel, card: PlayedCard, player: int, care: float, known: Knowledge
    ) -> None:
        """Score an expert control as if it were open, and note whether the verdict is right."""
        task = card.task
        if task.solved_in:  # It was promoted under another rule.
            return
        # Earlier ballots are not weighed again: their players have since been graded on this task.
        start = self.scores(task) if task.ballots else model.prior
        task.ballots.append([player, card.label, care])
        self.update_scores(model, task, start, task.ballots[-1:], known)
        if self.is_solved(model, task, known) or len(task.ballots) >= self.cap:
            label = max(self.labels, key=task.scores.__getitem__)
            given = len({given for _, given, _ in task.ballots})
            # Later trials on one control tell less that is new.
            weight = len(task.ballots) / max(len(task.ballots), 1 + sum(task.votes.values()))
            right = self.question.agrees(label, task.label)
            record_trial(known.crowd, given, task.scores[label], right, weight)
            task.ballots, task.scores = [], {}

    def needs(self, task: TaskState) -> int:
        return 1

    def confidence(self, task: TaskState, crowd: CrowdState) -> float | None:
        if not task.answers:
            return None
        return calibrated(crowd, len(task.votes), task.top, len(self.labels))
