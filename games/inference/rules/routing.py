"""How the adaptive rule spends a round's cards."""

from math import log

from games.inference.dealing import PoolEntry
from games.inference.rules.skill import CrowdModel, odds
from games.inference.state import PlayerState

CONTROLS_FOR_GUESSERS = 2.0  # A newcomer gets so many in a round, if the crowd only guesses.
CONTROLS_HALVE_AT = 8  # A player gets half as many once so many of their answers are known.
FEWEST_CONTROLS = 0.25

# Costs, in log odds: of strength that a task does not need, of strength that it still lacks, and
# of starting a fresh task, which is cheaper the stronger the player.
WASTE, SHORTFALL, FRESH, FRESH_FOR_STRONG = 0.5, 1.5, 0.75, 4.0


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
