"""A new site's first admin, made through a secret link that works once."""

from django.contrib import admin, messages
from django.contrib.auth import login
from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.models import User
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters

from games.studio.models import SetupToken


def has_admin() -> bool:
    return User.objects.filter(is_superuser=True).exists()


def setup_path() -> str | None:
    """The path of the page that makes the first admin, or None once there is one."""
    if has_admin():
        SetupToken.objects.all().delete()
        return None
    return reverse("setup", args=[SetupToken.objects.get_or_create(pk=1)[0].token])


@never_cache
@sensitive_post_parameters()
def make_first_admin(request: HttpRequest, token: str) -> HttpResponse:
    stored = SetupToken.objects.first()
    if not stored or not constant_time_compare(token, stored.token) or has_admin():
        raise Http404
    form: UserCreationForm = UserCreationForm(request.POST if request.method == "POST" else None)
    if not form.is_valid():
        context = {**admin.site.each_context(request), "form": form, "title": "Welcome"}
        return render(request, "studio/setup.html", context)

    user = form.save(commit=False)
    user.is_staff = user.is_superuser = True
    with transaction.atomic():
        deleted, _ = stored.delete()
        if not deleted:  # Another request used the token first.
            raise Http404
        user.save()
    login(request, user)
    messages.success(request, f"You are signed in as {user}, this site's admin.")
    return redirect("admin:catalog_game_changelist")
