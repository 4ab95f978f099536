"""The leaderboards and the profile."""

from collections import defaultdict
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from games.catalog.days import today
from games.catalog.models import Game
from games.play.identity import find_player
from games.players.models import Participant
from games.rewards.attendance import attendance
from games.rewards.badges import BADGES, Badge
from games.rewards.leaderboards import spans, standings
from games.rounds.models import Card, Round
from games.rounds.reveal import revealed
from games.tasks.showing import VISIBLE

BOARD_NAMES = {
    "all": _("All time"),
    "week": _("This week"),
    "today": _("Today"),
    "recent": _("Last ten rounds"),
}
ROUNDS_A_PAGE = 5


@require_safe
@never_cache
def leaderboard_page(request: HttpRequest, slug: str) -> HttpResponse:
    game = get_object_or_404(VISIBLE, slug=slug, show_leaderboards=True)
    events, chosen = list(game.events.all()), request.GET.get("board", "all")
    boards = spans(events)
    if chosen not in boards:
        raise Http404
    days, player = boards[chosen].days, find_player(request)
    context = {
        "game": game,
        "tabs": dict(zip(boards, [*BOARD_NAMES.values(), *events], strict=True)),
        "chosen": chosen,
        "days": days,
        "upcoming": days and today() < days[0],
        "over": days and today() > days[1],
        "rows": standings(game, player.pk if player else None, boards[chosen]),
    }
    return render(request, "rewards/leaderboard.html", context)


@require_safe
@never_cache
def profile_page(request: HttpRequest) -> HttpResponse:
    number = request.GET.get("page", "1")
    if not number.isdecimal() or len(number) > 9 or not (page := int(number)):
        raise Http404
    player = find_player(request)
    joined = player.participants.exclude(game__state=Game.State.DRAFT) if player else None
    participants = [] if joined is None else list(joined.select_related("game").order_by("-points"))
    rounds, more = history(participants, page)
    if page > 1 and not rounds:
        raise Http404
    context = {
        "player": player,
        "games": [(each, attendance(each)) for each in participants],
        "points": sum(each.points for each in participants),
        "confirmed": sum(each.confirmed for each in participants),
        "streak": max((attendance(each).streak for each in participants), default=0),
        "badges": badge_progress(participants),
        "rounds": rounds,
        "newer": page - 1,
        "older": more and page + 1,
    }
    return render(request, "rewards/profile.html", context)


def badge_progress(participants: list[Participant]) -> list[tuple[Badge, int]]:
    """Each badge with the player's best progress in any game, those earned first."""
    best = [(b, int(max(map(b.measure, participants), default=0))) for b in BADGES.values()]
    return sorted(best, key=lambda pair: pair[1] < pair[0].goal)


def history(participants: list[Participant], page: int) -> tuple[list[dict[str, Any]], bool]:
    """A page of closed rounds, newest first, and whether there are older ones."""
    if not participants:
        return [], False
    games, start = {each.game_id: each.game for each in participants}, (page - 1) * ROUNDS_A_PAGE
    closed = Round.objects.filter(
        player=participants[0].player_id, game__in=games, closed_at__isnull=False
    )
    found = list(closed.order_by("-closed_at", "-pk")[start : start + ROUNDS_A_PAGE + 1])
    rounds = {round.pk: round for round in found[:ROUNDS_A_PAGE]}

    cards_of = defaultdict(list)
    for card in Card.objects.filter(round__in=rounds).select_related("task").order_by("position"):
        cards_of[card.round_id].append(card)
    shown = []
    for pk, round in rounds.items():
        round.game = games[round.game_id]
        cards = list(zip(cards_of[pk], revealed(round, cards_of[pk]), strict=True))
        points = sum(card.points for card in cards_of[pk])
        shown.append({"round": round, "game": round.game, "cards": cards, "points": points})
    return shown, len(found) > ROUNDS_A_PAGE
