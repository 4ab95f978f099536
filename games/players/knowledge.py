"""Loading and storing what a rule knows of players. A player's key is their Participant's."""

from collections.abc import Collection

from games.catalog.models import Game
from games.db.rows import update_rows
from games.db.sql import load, placeholders
from games.inference.state import CrowdState, Knowledge
from games.players.models import CROWD_FIELDS, Crowd, Participant


def load_knowledge(game: Game, participant: Participant, others: Collection[int] = ()) -> Knowledge:
    known = Knowledge()
    if others:
        for other in load(Participant, f"id IN ({placeholders(others)})", *others):
            known.players[other.pk] = other.state
    known.players[participant.pk] = participant.state
    if game.rule.learns:
        known.crowd = load_crowd(game)
    return known


def load_crowd(game: Game) -> CrowdState:
    for crowd in load(Crowd, "game_id = %s", game.pk):
        return CrowdState(*(getattr(crowd, name) for name in CROWD_FIELDS))
    return CrowdState()


def store_crowd(game: Game, state: CrowdState) -> None:
    """Call under the game's lock."""
    if not update_rows(Crowd, CROWD_FIELDS, [(game.pk, state)], key="game_id"):
        Crowd.objects.create(game=game, **{name: getattr(state, name) for name in CROWD_FIELDS})
