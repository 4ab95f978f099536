"""What a player has earned and not yet been told."""

import json
from typing import NamedTuple

from games.db.sql import execute
from games.players.models import Participant
from games.rewards.badges import BADGES, Badge

# By subtraction, since more may have been confirmed meanwhile.
TELL = """
    UPDATE players_participant SET news = news - %s, news_points = news_points - %s, announced = %s
    WHERE id = %s AND news >= %s AND news_points >= %s
"""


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
    if execute(TELL, answers, points, json.dumps(announced), participant.pk, answers, points):
        return News(answers, points, badges)
    return News()  # another tab has just shown it
