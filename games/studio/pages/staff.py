"""The Team tab, where an owner gives roles to a game's staff."""

from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from games.catalog.models import Game, Membership, locked_game
from games.catalog.roles import Ability, may, set_role
from games.studio.game_pages import game_page, log, render_page
from games.studio.receivers import GONE
from games.studio.stale_pages import changed_since, conflict, fingerprints_input


class RoleForm(forms.Form):
    # The name is typed, because a list would show every account of the site.
    username = forms.CharField(max_length=150)
    role = forms.ChoiceField(choices=Membership.Role, required=False, initial="reviewer")

    def clean_username(self) -> Any:
        name = self.cleaned_data["username"]
        users = User.objects.filter(username__iexact=name).exclude(username=GONE)
        if user := users.filter(username=name).first() or users.first():
            return user
        raise ValidationError(f"Nobody is called “{name}”. Ask them to sign up on this site first.")


@game_page("team/", Ability.OWN)
def staff(request: HttpRequest, game: Game) -> HttpResponse:
    form = RoleForm(request.POST or None)
    if form.is_valid():
        user, role = form.cleaned_data["username"], form.cleaned_data["role"]
        try:
            with locked_game(game.pk):
                roles = roles_of(game)
                present = roles.get(str(user.pk), "")
                if present != role and str(user.pk) in changed_since(request.POST, roles):
                    raise conflict(
                        f"“{user}” {f'became {present}' if present else 'left the team'}"
                    )
                set_role(game, user, role)
        except ValidationError as error:
            form.add_error(None, error)
        else:
            done = f"“{user}” is now {role}." if role else f"“{user}” has left the team."
            log(request.user, game, done)
            link = request.build_absolute_uri(reverse("admin:catalog_game_changelist"))
            messages.success(request, f"{done} Send them this link: {link}" if role else done)
            still_owner = may(request.user, Ability.OWN, game.pk)
            return redirect(request.path if still_owner else "/")
    members = game.memberships.select_related("user").order_by("user__username")
    context = {"form": form, "members": members, "fingerprints": fingerprints_input(roles_of(game))}
    return render_page(request, game, "staff", title="Team", **context)


def roles_of(game: Game) -> dict[str, str]:
    """The role of each member of the staff, by user id."""
    return {str(user): role for user, role in game.memberships.values_list("user", "role")}
