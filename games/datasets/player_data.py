"""Everything that the site keeps of one player, as JSON."""

import json
from collections.abc import Iterator
from typing import Any

from django.contrib.admin.models import LogEntry
from django.core.serializers.json import DjangoJSONEncoder
from django.db.models import F, QuerySet

from games.aggregation.models import Proposal
from games.catalog.models import Game
from games.db.rows import batches
from games.inference.questions import Question
from games.players.models import Player
from games.rewards.attendance import attendance
from games.rewards.badges import BADGES
from games.rounds.models import Card, known_seconds
from games.tasks.showing import item_of, shown_task


def data_of(player: Player) -> Iterator[str]:
    """In pieces, since one player may have tens of thousands of cards."""
    games = Game.objects.filter(participants__player=player).order_by("pk")
    # A kind that is not installed must raise now, or the player would get half a file.
    return pieces_of(player, {game: game.kind for game in games})


def pieces_of(player: Player, kinds: dict[Game, Question]) -> Iterator[str]:
    cards = Card.objects.filter(round__player=player)
    lists = {
        "answers": cards.exclude(answered_at=None),
        "unanswered_cards": cards.filter(answered_at=None),
    }
    yield dump(about_player(player), indent=2).removesuffix("\n}")
    for name, listed in lists.items():
        yield f',\n  "{name}": ['
        for index, card in enumerate(about_cards(kinds, listed)):
            yield f"{',' if index else ''}\n    {dump(card)}"
        yield "\n  ]"
    yield "\n}\n"


def dump(value: Any, indent: int | None = None) -> str:
    return json.dumps(value, cls=DjangoJSONEncoder, ensure_ascii=False, indent=indent)


def about_player(player: Player) -> dict[str, Any]:
    consents = player.consents.values(
        "given_at", game=F("wording__game__name"), text=F("wording__text")
    )
    related: Any = player  # The apps above this one add relations to it.
    about = {
        "name": player.name,
        "credit": player.credit,
        "joined_at": player.joined_at,
        "shared_a_device": bool(player.device),
        "consents": list(consents),
        "api_tokens": list(related.tokens.values("made_at")),
        "games": [
            {
                "game": part.game.name,
                "name_on_leaderboards": part.alias or player.name,
                "points": part.points,
                "rounds": part.rounds,
                "error_rate": part.error_rate if part.graded else None,
                "streak": attendance(part).streak,
                "badges": [str(badge.name) for badge in BADGES.values() if badge.held_by(part)],
                "excluded": part.excluded,
            }
            for part in player.participants.select_related("game")
        ],
    }
    return about | {"account": about_account(player.user)} if player.user else about


def about_account(user: Any) -> dict[str, Any]:
    fields = ("username", "first_name", "last_name", "email", "date_joined", "last_login")
    return {
        **{name: getattr(user, name) for name in fields},
        "has_password": user.has_usable_password(),
        "email_addresses": list(user.emailaddress_set.values("email", confirmed=F("verified"))),
        "other_services": list(user.socialaccount_set.values("provider", "uid", "extra_data")),
        "roles": [{"game": m.game.name, "role": m.role} for m in user.memberships.all()],
        "api_keys": list(user.api_keys.values("name", "made_at", "used_on")),
        "changes": [
            {"at": line.action_time, "to": line.object_repr, "what": line.get_change_message()}
            for line in LogEntry.objects.filter(user=user)
        ],
        "confirmed_undos": [
            {"at": undo.confirmed_at, "game": undo.game.name, "of": undo.about}
            for undo in Proposal.objects.filter(confirmed_by=user).select_related("game")
        ],
    }


def about_cards(kinds: dict[Game, Question], cards: QuerySet[Card]) -> Iterator[dict[str, Any]]:
    """It leaves out a task's id, label and role, any of which could give an answer away."""
    for game, kind in kinds.items():
        ids = cards.filter(round__game=game).order_by("pk").values_list("pk", flat=True)
        for batch in batches(list(ids)):
            for card in cards.filter(pk__in=batch).select_related("round", "task").order_by("pk"):
                item = item_of(shown_task(game, card.task)) if may_see(game, card) else None
                yield {
                    "game": game.name,
                    "dealt_at": card.round.dealt_at,
                    "card": card.position + 1,
                    "item": item,
                    "candidates": card.task.candidates if item and not item["withdrawn"] else [],
                    "label": card.label and kind.name(card.label),
                    "outcome": card.outcome,
                    "seconds": known_seconds(card.seconds),
                    "answered_at": card.answered_at,
                    "points": card.points,
                }


def may_see(game: Game, card: Card) -> bool:
    """No page shows a draft's items, or a card that is still to come."""
    still_to_come = card.round.is_open and card.position > card.round.position
    return game.state != Game.State.DRAFT and not still_to_come
