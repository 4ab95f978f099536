"""The privacy page, where a player sees what is kept, downloads it or erases themselves."""

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import logout
from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_http_methods, require_safe

from games.datasets.player_data import data_of
from games.play.identity import find_player
from games.play.pages import page
from games.players.accounts import erase_player, runs_a_game
from games.players.models import Player

# What is kept, by the models that hold it. A test fails if a model about a person is missing here.
KEPT = {
    ("sessions.Session",): _("A cookie that says which player this browser is."),
    ("players.Player",): _(
        "Your player name, when you joined, a name for credits if you give one, and which players "
        "took turns on one device."
    ),
    ("rounds.Round", "rounds.Card"): _(
        "The cards that you were dealt, your answers and their times."
    ),
    ("players.Participant", "rewards.Standing"): _(
        "For each game: your points, badges and streak, and how often your answers were right."
    ),
    ("players.Consent",): _("Which consent texts you agreed to, and when."),
    ("auth.User", "account.EmailAddress", "account.EmailConfirmation"): _(
        "With an account: your username, a hash of your password, when you last signed in, and "
        "your e-mail address if you gave one."
    ),
    ("socialaccount.SocialAccount", "socialaccount.SocialToken"): _(
        "If you sign in through another service: what that service tells us about you."
    ),
    ("api.Key", "api.Token"): _(
        "If you use the API: a hash of each key or token, when it was made, and a key's name and "
        "last day of use."
    ),
    ("catalog.Membership", "admin.LogEntry", "aggregation.Proposal"): _(
        "If you help to run a game: your role, and what you changed."
    ),
}


class CreditForm(forms.ModelForm):
    class Meta:
        model = Player
        fields = ["credit"]
        # Otherwise the browser would suggest this name to the device's next player.
        widgets = {"credit": forms.TextInput({"autocomplete": "off"})}


@require_http_methods(["GET", "HEAD", "POST"])
def privacy_page(request: HttpRequest) -> HttpResponse:
    player = find_player(request)
    if names_another_player(request.POST.get("player"), player):
        return refuse_old_tab(request)
    form = CreditForm(request.POST if request.method == "POST" else None, instance=player)
    if player and form.is_valid():
        Player.objects.filter(pk=player.pk, erased=False).update(credit=form.cleaned_data["credit"])
        messages.success(request, _("Saved."))
        return redirect("privacy")
    return page(
        request,
        "privacy",
        kept=KEPT.values(),
        days=settings.GUEST_DAYS,
        player=player,
        form=form,
        runs_a_game=player and player.user and runs_a_game(player.user),
    )


@require_http_methods(["GET", "HEAD", "POST"])  # A change of language comes back by GET.
def erase_page(request: HttpRequest) -> HttpResponse:
    player = find_player(request)
    if names_another_player(sure := request.POST.get("sure"), player):
        return refuse_old_tab(request)
    if not player or not sure or (player.user and runs_a_game(player.user)):
        return redirect("privacy")
    erase_player(player)
    logout(request)
    return page(request, "erased")


@require_safe
def own_data(request: HttpRequest) -> HttpResponse | StreamingHttpResponse:
    player = find_player(request)
    if names_another_player(request.GET.get("player"), player):
        return refuse_old_tab(request)
    if not player:
        raise Http404
    headers = {
        "Content-Disposition": 'attachment; filename="my-data.json"',
        "Cache-Control": "no-store",
    }
    return StreamingHttpResponse(data_of(player), content_type="application/json", headers=headers)


def names_another_player(named: str | None, player: Player | None) -> bool:
    """The page's forms and link name their player, since a tab may outlast that player's turn."""
    return named is not None and (player is None or named != str(player.pk))


def refuse_old_tab(request: HttpRequest) -> HttpResponse:
    messages.warning(request, _("That page was opened for another player, so nothing was done."))
    return redirect("privacy")
