"""Joining a guest to an account at sign-in, and explaining any points that this costs."""

from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from games.players.accounts import claim_guest, total_points
from games.players.models import Player

SESSION_KEY = "joined_points"


def join_guest(request: HttpRequest, user: User, guest: Player) -> Player:
    """Give the guest's play to the user. Points for a task that both answered count only once."""
    guest_id = guest.pk
    account_had, guest_had = total_points(player__user=user), total_points(player=guest_id)
    player = claim_guest(user, guest)
    total = total_points(player=player)
    joined = guest_had - (0 if player.pk == guest_id else total_points(player=guest_id))
    if (repeated := account_had + joined - total) > 0:
        sums = {"account": account_had, "guest": joined, "repeated": repeated, "total": total}
        request.session[SESSION_KEY] = sums
    return player


def address_after_sign_in(request: HttpRequest, address: str) -> str:
    """Go to `address` by way of the page that explains lost points, if any were lost."""
    if SESSION_KEY in request.session:
        return reverse("account_joined", query={"next": address})
    return address


@require_safe
@login_required
def joined_page(request: HttpRequest) -> HttpResponse:
    if SESSION_KEY not in request.session:
        return redirect("profile")
    return render(request, "account/joined.html", request.session[SESSION_KEY])
