"""Handing a shared device to the next player."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from games.play.identity import TooManyGuests, find_player, start_next_player
from games.play.pages import visible_game
from games.play.privacy import names_another_player
from games.players.accounts import total_points
from games.players.models import Player
from games.rounds.models import Card


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def next_player_page(request: HttpRequest, slug: str) -> HttpResponse:
    """Start a new guest. A guest who would lose their play is first asked to confirm."""
    game, player = visible_game(slug), find_player(request)
    if names_another_player(request.POST.get("player"), player):
        return redirect(game)  # The tab is from an earlier turn, which has already ended.
    if player and would_lose_play(player):
        if request.method != "POST":
            context = {"game": game, "player": player, "points": total_points(player=player)}
            return render(request, "account/next_player.html", context)
        if "sure" not in request.POST:
            return redirect(request.path)
    if request.method == "POST":
        try:
            start_next_player(request)
        except TooManyGuests:
            return render(request, "429.html", status=429)
    return redirect(game)


def would_lose_play(player: Player) -> bool:
    """An answer that has earned nothing yet may earn points when its task is solved."""
    answers = Card.objects.filter(round__player=player).exclude(label="")
    return not player.user_id and answers.exists()
