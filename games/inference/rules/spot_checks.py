"""How the paper's rule measures a player who has seen every control.

The game is at fault for that, so a lacking control costs only what the player would probably have
lost on it. Two kinds of spot check keep that estimate fresh: old controls that are dealt again,
and open tasks on which earlier players agree. docs/inference.md gives the reasons.
"""

from games.inference.grading import RECENT_CONTROLS, has_known_label, is_missed, remember
from games.inference.questions.base import Question
from games.inference.state import Outcome, PlayedCard, PlayerState

FIRST_ERROR_RATE = 0.05  # Of a player who has not been graded yet.
USUAL_MEMORY = 50  # A player's usual error rate rests on about so many spot checks.
# The chances that a player starts, or stops, guessing between one spot check and the next.
STARTS_GUESSING, STOPS_GUESSING = 0.02, 0.01
WORTH_WATCHING = 0.05  # With this chance that they are guessing, a player gets more rechecks.


def rechecks_wanted(player: PlayerState, due: int, dealt: int) -> int:
    """Seeing a card again is dull, so a player who is trusted gets as few as keep them measured."""
    wanted = due if player.guessing >= WORTH_WATCHING else min(due, 1)
    return max(0, wanted - dealt)


def lacking_control_error(player: PlayerState) -> float:
    if player.guessing > 0.5:
        return 1.0
    return player.error_rate if player.graded else FIRST_ERROR_RATE


def spot_check(
    question: Question, cards: list[PlayedCard], player: PlayerState, agreed_score: float
) -> None:
    """Learn about the player from a round's rechecks, and from its tasks that others agree on."""
    misses = [
        is_missed(question, card)
        for card in cards
        if card.recheck and has_known_label(card) and card.outcome != Outcome.UNANSWERED
    ]
    # One task counts for each label, or always giving the commonest label would pass most checks.
    given_by_agreed_label = {
        next(iter(card.task.votes)): card.label
        for card in cards
        if card.label and not card.control
        if len(card.task.votes) == 1 and card.task.top >= agreed_score
    }
    misses += [
        not question.agrees(given, agreed) for agreed, given in given_by_agreed_label.items()
    ]
    for missed in misses:
        watch_for_guessing(player, missed)
    remember(player, graded=len(misses), wrong=sum(misses))


def watch_for_guessing(player: PlayerState, missed: bool) -> None:
    """Use Bayes' rule to tell whether the player is as careful as usual, or is guessing.

    A guesser is taken to get half as many checks right. An error rate alone would be slow to show
    that, and with two labels it would stop at a half.
    """
    usual = player.usual_error_rate
    if usual is None:
        share = min(player.graded, RECENT_CONTROLS) / (2 * RECENT_CONTROLS)
        usual = FIRST_ERROR_RATE + (player.error_rate - FIRST_ERROR_RATE) * share
    before = player.guessing * (1 - STOPS_GUESSING) + (1 - player.guessing) * STARTS_GUESSING
    careful_miss = max(usual, FIRST_ERROR_RATE)
    guessing_miss = (1 + careful_miss) / 2
    if_guessing = before * (guessing_miss if missed else 1 - guessing_miss)
    if_careful = (1 - before) * (careful_miss if missed else 1 - careful_miss)
    player.guessing = if_guessing / (if_guessing + if_careful)
    player.usual_error_rate = usual + (missed - usual) * (1 - before) / USUAL_MEMORY
