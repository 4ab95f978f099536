"""The adaptive rule: a task's scores are its labels' posterior chances, given who answered what.

docs/adaptive.md gives the method and the reasons.
"""

from dataclasses import dataclass
from itertools import compress
from math import log, prod
from operator import mul
from random import Random

from games.inference.dealing import Hand, PoolEntry, Pools
from games.inference.grading import is_gradable, is_missed
from games.inference.rules.base import Rule, register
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
    PlayerState,
    TaskState,
    expert_pool,
)

PATIENCE = 0.7  # Each real answer past the second allows this much more doubt.
MOST_DOUBT = 0.3
SUPPORT = 1.5  # The top label needs so many real answers. A guess that agrees is not one.

CONTROLS_FOR_GUESSERS = 2.0  # A newcomer gets so many in a round, if the crowd only guesses.
CONTROLS_HALVE_AT = 8  # A player gets half as many once so many of their answers are known.
FEWEST_CONTROLS = 0.25

# Costs, in log odds: of strength that a task does not need, of strength that it still lacks, and
# of starting a fresh task, which is cheaper the stronger the player.
WASTE, SHORTFALL, FRESH, FRESH_FOR_STRONG = 0.5, 1.5, 0.75, 4.0

# The share of tasks that mislead the crowd: a first guess, its worth in trials, and the least.
FIRST_GUESS = {"unanimous": 0.06, "contested": 0.16}
GUESS_WORTH, FEWEST_MISLEADING = 15, 0.005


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
            group = trial_group(len({given for _, given, _ in task.ballots}))
            # Later trials on one control tell less that is new.
            weight = len(task.ballots) / max(len(task.ballots), 1 + sum(task.votes.values()))
            overrated = task.scores[label] - self.question.agrees(label, task.label)
            trials, excess = known.crowd.trials.get(group, (0.0, 0.0))
            known.crowd.trials[group] = [trials + weight, excess + weight * overrated]
            task.ballots, task.scores = [], {}

    def needs(self, task: TaskState) -> int:
        return 1

    def confidence(self, task: TaskState, crowd: CrowdState) -> float | None:
        """The posterior, less the share of tasks that mislead many players in the same way.

        A posterior takes players' errors as independent. That share is how much more often the
        rule was wrong in its trials on controls than it expected.
        """
        if not task.answers:
            return None
        group = trial_group(len(task.votes))
        trials, excess = crowd.trials.get(group, (0.0, 0.0))
        misleading = (excess + GUESS_WORTH * FIRST_GUESS[group]) / (trials + GUESS_WORTH)
        return max(1 / len(self.labels), task.top * (1 - max(FEWEST_MISLEADING, misleading)))


def trial_group(labels_given: int) -> str:
    return "contested" if labels_given > 1 else "unanimous"


def controls_wanted(model: CrowdModel, player: PlayerState) -> float:
    """On average: more where the crowd errs more, and fewer as this player becomes known."""
    guessing = (1 - model.accuracy) / (1 - model.chance)
    known = model.measure(player.confusion)[1]
    wanted = CONTROLS_FOR_GUESSERS * guessing / (1 + known / CONTROLS_HALVE_AT)
    return max(wanted, FEWEST_CONTROLS if player.graded else 1)


def best_first(
    offers: list[PoolEntry],
    model: CrowdModel,
    player: PlayerState,
    certainty: float,
    needs_check: bool,
) -> list[int]:
    """Strong players get fresh and contested tasks, and weak ones those that are nearly solved.

    A round without a control leads with the surest task, so that others' answers check it.
    """
    strength = model.strength(model.measure(player.confusion)[0])
    fresh = FRESH - FRESH_FOR_STRONG * (strength - model.strength(model.accuracy))
    goal = log(odds(certainty))
    check = max(offers, key=lambda offer: offer.top, default=None) if needs_check else None

    def cost(offer: PoolEntry) -> float:
        if not offer.top:
            return fresh
        spare = strength - (goal - log(odds(offer.top)))
        return WASTE * spare if spare > 0 else -SHORTFALL * spare

    return [offer.id for offer in sorted(offers, key=lambda o: (o is not check, cost(o)))]
