"""The way into a game."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from games.play.cards import card_page
from games.play.identity import TooManyGuests, find_or_make_player, find_player, start_next_player
from games.play.pages import leave_for, page, visible_game
from games.players.consent import consent_version, needs_consent, record_consent
from games.rounds.dealing import deal_round, find_participant, has_nothing_left, open_round
from games.tasks.models import Task
from games.tasks.showing import VISIBLE, lessons


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    games = sorted(VISIBLE.filter(listed=True), key=lambda g: (not g.tasks_open, g.state))
    return page(request, "home", games=games)


@require_http_methods(["GET", "HEAD", "POST"])
def game_page(request: HttpRequest, slug: str) -> HttpResponse:
    game = visible_game(slug)
    if request.method == "POST":
        if game.sign_in_required and not request.user.is_authenticated:
            sign_in = reverse("account_login", query={"next": game.get_absolute_url()})
            return leave_for(request, sign_in)
        known = find_player(request) if game.consent else None
        asking = needs_consent(game, known.pk if known else None)
        if asking and request.POST.get("consent") != (version := consent_version(game)):
            return page(request, "consent", game=game, version=version)
        try:
            dealt_to = find_or_make_player(request)
        except TooManyGuests:
            return page(request, "game", status=429, game=game, crowded=True)
        if asking:
            record_consent(game, dealt_to)
        if round := deal_round(game, dealt_to):
            return card_page(request, round)
    player = find_player(request)
    participant = player and find_participant(game, player.pk)
    return page(
        request,
        "game",
        game=game,
        player=player,
        seen_all=participant and has_nothing_left(game, participant),
        resume=player and open_round(game, player.pk),
        offer_tutorial=not participant and lessons(game, Task.Lesson.TUTORIAL).exists(),
    )


@require_POST
def next_player_page(request: HttpRequest, slug: str) -> HttpResponse:
    game = visible_game(slug)
    try:
        start_next_player(request)
    except TooManyGuests:
        return render(request, "429.html", status=429)
    return redirect(game)
