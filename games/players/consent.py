"""A game's consent text: every wording that somebody agreed to is kept, with who and when."""

from hashlib import sha256

from games.catalog.models import Game, locked_game
from games.players.models import Consent, Player


def consent_version(game: Game) -> str:
    """Names the present wording, so that a player agrees to the one that they were shown."""
    return sha256(game.consent.encode()).hexdigest()[:12]


def needs_consent(game: Game, player_id: int | None) -> bool:
    if not game.consent:
        return False
    given = Consent.objects.filter(wording__game=game, wording__version=consent_version(game))
    return not (player_id and given.filter(player=player_id).exists())


def record_consent(game: Game, player: Player) -> None:
    with locked_game(game.pk):
        wording, _ = game.wordings.get_or_create(version=consent_version(game), text=game.consent)
        wording.consents.get_or_create(player=player)
