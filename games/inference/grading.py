"""A round's errors on its controls: lines 3 to 10 of the paper's Algorithm 1."""

from statistics import median
from typing import NamedTuple

from games.inference.questions.base import Question
from games.inference.state import NOT_SHOWN, Outcome, PlayedCard, PlayedRound, PlayerState, Status

RECENT_CONTROLS = 10
ROUNDS_TO_FORGET = 10


class Grade(NamedTuple):
    errors: float
    lacking: int  # Controls that were due, but which the game could not supply.


def grade_round(question: Question, round: PlayedRound, player: PlayerState) -> Grade:
    """Grade the controls that were new to the player, and add them to the player's history."""
    gradable = [card for card in round.cards if is_gradable(card)]
    # A card that was left on the screen says nothing of the player's skill.
    graded = [card for card in gradable if card.outcome != Outcome.UNANSWERED]
    wrong = sum(is_missed(question, card) for card in graded)
    unanswered = round.controls_unreached + len(gradable) - len(graded)
    ungraded = round.controls_due - len(graded) - unanswered
    if round.closed_under_0_1:
        # Release 0.1.0 took an unanswered control as wrong, and a lacking one as broken.
        grade = Grade(wrong + unanswered + ungraded * unanswered_control_error(player), lacking=0)
    else:
        broken = sum(card.control and card.outcome == Outcome.BROKEN for card in round.cards)
        errors = wrong + (unanswered + broken) * unanswered_control_error(player)
        grade = Grade(errors, lacking=ungraded - broken)

    player.rounds += 1
    player.unmeasured += 1
    remember(player, len(graded), wrong)
    return grade


def is_missed(question: Question, card: PlayedCard) -> bool:
    """Whether a control was passed or answered wrongly."""
    return not (card.label and question.agrees(card.label, card.task.label))


def is_new_control(card: PlayedCard) -> bool:
    return card.control and not card.recheck


def is_gradable(card: PlayedCard) -> bool:
    return is_new_control(card) and has_known_label(card)


def has_known_label(card: PlayedCard) -> bool:
    # In a rebuild under other settings, a promoted control may have no label yet.
    return card.outcome not in NOT_SHOWN and card.task.status == Status.SOLVED


def unanswered_control_error(player: PlayerState) -> float:
    """The cost of a control that did not load, or that the round did not reach.

    It grows while the player is not graded, or reporting cards and leaving would be ways to hide.
    """
    staleness = min(1.0, player.unmeasured / ROUNDS_TO_FORGET)
    return player.error_rate + (1 - player.error_rate) * staleness


def remember(player: PlayerState, graded: int, wrong: int) -> None:
    if graded:
        player.graded += graded
        player.unmeasured = 0
        share = min(1.0, graded / min(player.graded, RECENT_CONTROLS))
        player.error_rate += (wrong / graded - player.error_rate) * share


def is_hasty(cards: list[PlayedCard], min_seconds: float) -> bool:
    # The browser reports a broken item by itself, at once.
    times = [c.seconds for c in cards if c.seconds is not None and c.outcome not in NOT_SHOWN]
    return bool(times) and median(times) < min_seconds
