from typing import Any

from django import template

from games.catalog.models import Game
from games.players.models import Participant
from games.rewards.attendance import attendance
from games.rewards.leaderboards import standings
from games.rewards.news import take_news
from games.rounds.dealing import find_participant
from games.rounds.models import Round

register = template.Library()

PANEL_SIZE = 5


@register.inclusion_tag("rewards/panel.html")
def leaderboard(game: Game, player_id: int | None) -> dict[str, Any]:
    if not game.show_leaderboards:
        return {}
    return {"game": game, "rows": standings(game, player_id, size=PANEL_SIZE, neighbours=1)}


@register.inclusion_tag("rewards/round.html")
def round_rewards(round: Round, participant: Participant | None) -> dict[str, Any]:
    if not participant:
        return {}
    return {
        "points": participant.points,
        "streak": attendance(participant).streak,
        "news": take_news(participant, round.pk),
    }


@register.inclusion_tag("rewards/news.html")
def welcome_back(game: Game, player_id: int | None) -> dict[str, Any]:
    participant = find_participant(game, player_id) if player_id else None
    return {"news": take_news(participant), "away": True} if participant else {}
