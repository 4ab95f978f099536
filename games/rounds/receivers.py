"""Moving a guest's rounds to the account that they sign in to."""

from collections import Counter
from typing import Any

from django.db.models import F
from django.dispatch import receiver

from games.catalog.models import Game, locked_game
from games.db.rows import update_rows
from games.inference.state import Outcome
from games.players.models import Participant, Player
from games.players.signals import player_merged
from games.rounds.closing import close_round
from games.rounds.dealing import open_round
from games.rounds.models import Card, Round
from games.rounds.signals import rounds_merged


@receiver(player_merged)
def merge_rounds(guest: Player, account: Player, **_: Any) -> None:
    # In order, so that two merges take the games' locks the same way round.
    for game_id in guest.participants.order_by("game_id").values_list("game_id", flat=True):
        with locked_game(game_id) as game:
            joining = game.participants.get(player=guest)
            if not stays_with_guest(game, joining):
                join_account(game, joining, account)


def stays_with_guest(game: Game, joining: Participant) -> bool:
    if joining.excluded:
        return True  # Moving the rounds would either restore them or exclude the account.
    # Rounds that closed untouched give the account nothing, and moving them needs a recompute.
    played = Card.objects.filter(round__game=game, round__player=joining.player_id).exclude(
        outcome=Outcome.UNANSWERED
    )
    return has_closed_rounds(game, joining.player) and not played.exists()


def has_closed_rounds(game: Game, player: Player) -> bool:
    return game.rounds.filter(player=player, closed_at__isnull=False).exists()


def join_account(game: Game, joining: Participant, account: Player) -> None:
    """Call under the game's lock."""
    guest, own = joining.player, game.participants.filter(player=account)
    while open_round(game, guest.pk) and (left_open := open_round(game, account.pk)):
        close_round(left_open)
        joining.refresh_from_db()  # That round may have solved tasks that the guest is paid for.
    moved_closed = has_closed_rounds(game, guest)
    if moved_closed and not has_closed_rounds(game, account):
        own.filter(excluded=False).delete()  # The guest's standing is right as it is.

    # Rounds before cards, as an answer locks them.
    game.rounds.filter(player=guest).update(player=account)
    displaced = move_cards(game, guest, account)
    if combined := own.exists():
        joining.delete()
    else:
        Participant.objects.filter(pk=joining.pk).update(player=account)
    rounds_merged.send(
        Round,
        game=game,
        player=account,
        joining=joining,
        combined=combined,
        changes_scores=displaced or (combined and moved_closed),
    )


def move_cards(game: Game, guest: Player, account: Player) -> bool:
    """Keep every card. Of those for one task, the first that was played counts, as do rechecks.

    Returns whether that changes which cards of closed rounds count.
    """
    guests = Card.objects.filter(round__game=game, round__player=account, player=guest)
    shared = Card.objects.filter(player=account, task__in=guests.values("task")).values("task")
    twice = Card.objects.filter(task__in=shared, player__in=[guest, account])
    cards = sorted(twice.select_related("round"), key=precedence)
    twice.update(repeat=-1 - F("repeat"))  # Negative numbers cannot clash with the new ones.
    met: Counter[int] = Counter()
    displaced = False
    for card in cards:
        was_first, card.repeat = card.repeat == 0, met[card.task_id]
        card.duplicate = card.repeat > 0 and not card.recheck
        met[card.task_id] += 1
        displaced |= was_first != (card.repeat == 0) and not card.round.is_open
    update_rows(Card, ["repeat", "duplicate"], [(card.pk, card) for card in cards])
    guests.update(player=account)
    return displaced


def precedence(card: Card) -> tuple[bool, bool, bool, int]:
    """A sort key that puts first the card that counts. A recheck is a repeat, so it sorts later."""
    return card.repeat > 0, card.outcome == Outcome.UNANSWERED, card.round.is_open, card.pk
