"""Storing the answer to one card."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from django.utils import timezone

from games.inference.questions.base import NotAnAnswer
from games.inference.state import PASSES, Outcome
from games.rounds.closing import close_if_over, is_late
from games.rounds.models import Card, Round, known_seconds, timer_end_at
from games.rounds.queries import answer_if_unchanged
from games.tasks.models import Task


def record_answer(
    round: Round,
    position: int,
    outcome: str,
    given: str | Sequence[str] = (),
    now: datetime | None = None,
) -> Card | None:
    """Answer the card on the screen, and bring `round` up to date. The last card closes it.

    `given` is what the card's form sent; NotAnAnswer is raised if that makes no answer.
    An answer to any other card, such as a repeated request, or after the timer, changes nothing.
    Returns the card if it already had a different answer, which stands.
    """
    if outcome != Outcome.ANSWERED and outcome not in PASSES:
        raise NotAnAnswer(f"Give either a label or one of: {', '.join(PASSES)}.")
    now, stored = now or timezone.now(), False

    if round.is_open and position == round.position < round.size and not is_late(round, now):
        label = label_of(round, position, outcome, given)
        seconds = known_seconds((now - round.active_at).total_seconds())
        ends_at = timer_end_at(round, now)
        if stored := answer_if_unchanged(round, outcome, label, seconds, now, ends_at):
            round.position, round.active_at, round.ends_at = position + 1, now, ends_at
        else:
            round.refresh_from_db()
    close_if_over(round, now)
    if stored or not 0 <= position < round.position:
        return None
    card = round.cards.get(position=position)
    with suppress(NotAnAnswer):
        if (card.outcome_sent, card.label) == (outcome, label_of(round, position, outcome, given)):
            return None
    return card


def label_of(round: Round, position: int, outcome: str, given: str | Sequence[str]) -> str:
    if outcome != Outcome.ANSWERED:
        return ""
    kind = round.game.kind
    candidates: list[str] = []
    if kind.per_task:
        task = Task.objects.filter(cards__round=round, cards__position=position)
        candidates = next(iter(task.values_list("candidates", flat=True)), [])
    return kind.answer([given] if isinstance(given, str) else given, candidates)
