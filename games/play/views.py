"""The home page, the way into a game for each player of a device, and its published bundle."""

from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_safe
from django.views.defaults import page_not_found

from games.catalog.former_slugs import redirect_to_present_slug
from games.catalog.models import Game
from games.datasets.publishing import public_bundle
from games.play.cards import card_page, own_round, round_address
from games.play.identity import TooManyGuests, find_or_make_player, find_player, start_next_player
from games.play.pages import leave_for, page, visible_game
from games.play.privacy import names_another_player
from games.players.accounts import total_points
from games.players.consent import consent_version, needs_consent, record_consent
from games.players.models import Player
from games.rounds.closing import close_if_over
from games.rounds.dealing import deal_round, find_participant, has_nothing_left, open_round
from games.rounds.models import Card, Round
from games.rounds.reveal import round_with_reveal_due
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
        if ended := ended_since_offered(request):
            return leave_for(request, round_address(ended))
        if game.sign_in_required and not request.user.is_authenticated:
            sign_in = reverse("account_login", query={"next": game.get_absolute_url()})
            return leave_for(request, sign_in)
        known = find_player(request) if game.consent else None
        must_consent = needs_consent(game, known.pk if known else None)
        if must_consent and request.POST.get("consent") != consent_version(game):
            return consent_page(request, game)
        try:
            dealt_to = find_or_make_player(request)
        except TooManyGuests:
            return page(request, "game", status=429, game=game, crowded=True)
        if must_consent:
            record_consent(game, dealt_to)
        if round := deal_round(game, dealt_to):
            return card_page(request, round)
    player = find_player(request)
    if "consent" in request.GET and needs_consent(game, player.pk if player else None):
        return consent_page(request, game)
    if resume := player and open_round(game, player.pk):
        close_if_over(resume)
    if player and (ended := round_with_reveal_due(game, player.pk)):
        return leave_for(request, round_address(ended))
    participant = player and find_participant(game, player.pk)
    return page(
        request,
        "game",
        address=game.get_absolute_url(),
        game=game,
        player=player,
        seen_all=participant and has_nothing_left(game, participant),
        resume=resume if resume and resume.is_open else None,
        offer_tutorial=not participant and lessons(game, Task.Lesson.TUTORIAL).exists(),
    )


def consent_page(request: HttpRequest, game: Game) -> HttpResponse:
    address = f"{game.get_absolute_url()}?consent=ask"
    return page(request, "consent", address=address, game=game, version=consent_version(game))


def ended_since_offered(request: HttpRequest) -> Round | None:
    """The round that "Resume your round" offered, if it is over by now."""
    try:
        round = own_round(request, int(request.POST["resume"]))
    except (KeyError, ValueError):
        return None
    if round:
        close_if_over(round)
    return round if round and not round.is_open else None


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def next_player_page(request: HttpRequest, slug: str) -> HttpResponse:
    """Hand the device to a new guest. One who would lose their play is first asked to confirm."""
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


@require_safe
@never_cache  # Otherwise a proxy would go on serving a bundle that was withdrawn.
def bundle(request: HttpRequest, slug: str) -> FileResponse:
    if not (export := public_bundle(visible_game(slug))):
        raise Http404
    try:
        return FileResponse(export.open(), as_attachment=True, filename=str(export))
    except FileNotFoundError:
        raise Http404 from None


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    """The 404 page. It redirects a game's former slug, so other requests never look those up."""
    slug = request.resolver_match.kwargs.get("slug") if request.resolver_match else None
    moved = slug and redirect_to_present_slug(request, slug, VISIBLE)
    return moved or page_not_found(request, exception)
