"""What a player has earned and not yet been told."""

from typing import Any, NamedTuple

from django.db.models import F, QuerySet

from games.db.compiled import Update
from games.players.models import Participant
from games.rewards.badges import BADGES, Badge


class News(NamedTuple):
    answers: int = 0
    points: int = 0
    badges: tuple[Badge, ...] = ()


def take_news(participant: Participant, round_id: int = 0) -> News:
    """Each piece is given once, except that a round's page keeps the badges that it announced."""
    told, answers, points = participant.announced, participant.news, participant.news_points
    badges = tuple(
        badge
        for key, badge in BADGES.items()
        if (key not in told or told[key] == round_id != 0) and badge.held_by(participant)
    )
    announced = told | {badge.key: round_id for badge in badges}
    if not answers and announced == told:
        return News(badges=badges)
    if mark_as_told(participant.pk, answers, points, announced):
        return News(answers, points, badges)
    return News()  # Another tab has just shown it.


@Update
def mark_as_told(
    participant_id: int, answers: int, points: int, announced: dict[str, int]
) -> tuple[QuerySet[Participant], dict[str, Any]]:
    """Subtract what was told, and do not reset, since more may have been confirmed meanwhile."""
    untold = Participant.objects.filter(
        pk=participant_id, news__gte=answers, news_points__gte=points
    )
    left = {"news": F("news") - answers, "news_points": F("news_points") - points}
    return untold, {**left, "announced": announced}
