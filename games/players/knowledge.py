"""Loading and storing what a rule knows of players. A player's key is their Participant's."""

from collections.abc import Collection
from typing import Any

from django.db.models import QuerySet

from games.catalog.models import Game
from games.db.compiled import Query
from games.db.rows import update_rows
from games.inference.state import CrowdState, Knowledge
from games.players.models import CROWD_FIELDS, PLAYER_FIELDS, Crowd, Participant


def load_knowledge(game: Game, participant: Participant, others: Collection[int] = ()) -> Knowledge:
    known = Knowledge()
    for other in participants(list(others)):
        known.players[other.pk] = other.state
    known.players[participant.pk] = participant.state
    if game.rule.learns:
        known.crowd = load_crowd(game)
    return known


def load_crowd(game: Game) -> CrowdState:
    return CrowdState(*crowd_of.first(game.pk) or ())


@Query
def participants(ids: list[int]) -> QuerySet[Participant]:
    return Participant.objects.filter(pk__in=ids).only(*PLAYER_FIELDS)


@Query
def crowd_of(game_id: int) -> QuerySet[Crowd, Any]:
    return Crowd.objects.filter(game=game_id).values_list(*CROWD_FIELDS)


def store_crowd(game: Game, state: CrowdState) -> None:
    """Call under the game's lock."""
    if not update_rows(Crowd, CROWD_FIELDS, [(game.pk, state)], key="game_id"):
        Crowd.objects.create(game=game, **{name: getattr(state, name) for name in CROWD_FIELDS})
