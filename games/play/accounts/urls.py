"""The account pages: allauth's, and the few that gwap adds."""

import logging
from collections.abc import Callable, Iterable
from functools import wraps

from allauth.account import views
from allauth.account.internal.flows.reauthentication import is_reauthentication_required
from allauth.socialaccount.adapter import get_adapter
from allauth.socialaccount.views import connections
from allauth.socialaccount.views import signup as provider_signup
from allauth.urls import build_provider_urlpatterns
from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.contrib.auth.views import redirect_to_login
from django.db import IntegrityError
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.urls import URLPattern, URLResolver, include, path, re_path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from games.play.accounts.adapter import can_mail, no_mail_page
from games.play.accounts.email import AskForLinkView, ChangeEmailView, NewPasswordView
from games.play.accounts.merging import joined_page
from games.tasks.middleware import View

logger = logging.getLogger(__name__)


@require_safe
@login_required
def account_page(request: HttpRequest) -> HttpResponse:
    context = {"can_mail": can_mail(), "providers": settings.SOCIALACCOUNT_PROVIDERS}
    return render(request, "account/home.html", context)


def needs_mail(view: View) -> View:
    return lambda request: view(request) if can_mail() else no_mail_page(request)


def needs_password(view: View) -> View:
    """Ask for the password before the page opens, unless it was given in the last five minutes.

    allauth would ask once the form is posted, and store that request, IP address and all.
    """

    @login_required
    def guarded(request: HttpRequest) -> HttpResponseBase:
        if is_reauthentication_required(request, app="allauth.account"):
            return redirect_to_login(request.path, "account_reauthenticate")
        return view(request)

    return guarded


def retries_taken_name(signup: View) -> View:
    """If two people ask for one name at once, a second try tells the loser that it is taken."""

    def view(request: HttpRequest) -> HttpResponseBase:
        try:
            return signup(request)
        except IntegrityError:
            return signup(request)

    return view


def handles_provider_failure(view: View) -> View:
    """Show an error page when a provider is down or sends a reply that allauth cannot read."""

    @wraps(view)
    def guarded(request: HttpRequest, **arguments: str) -> HttpResponseBase:
        try:
            return view(request, **arguments)
        except (OSError, LookupError, ValueError, TypeError, AttributeError) as error:
            logger.error("A sign-in provider failed: %r", error)
            return render(request, "socialaccount/authentication_error.html", status=502)

    return guarded


@require_POST
@handles_provider_failure
def leave_for_provider(request: HttpRequest, name: str) -> HttpResponse:
    """Use a Refresh header, since the CSP's form-action forbids a redirect to another site."""
    providers = {p.app.provider_id or p.id: p for p in get_adapter().list_providers(request)}
    if name not in providers:
        raise Http404
    address = providers[name].redirect_from_request(request)["Location"]
    context = {"provider": providers[name], "address": address}
    response = render(request, "socialaccount/leaving.html", context)
    response["Refresh"] = f"0; url={address}"
    return response


def decorate_all(
    patterns: Iterable[URLPattern | URLResolver], decorator: Callable[[View], View]
) -> None:
    for pattern in patterns:
        if isinstance(pattern, URLResolver):
            decorate_all(pattern.url_patterns, decorator)
        else:
            pattern.callback = decorator(pattern.callback)


urlpatterns: list[URLPattern | URLResolver] = [
    path("", account_page, name="account"),
    path("joined/", joined_page, name="account_joined"),
    path("signup/", retries_taken_name(views.signup)),
    path("3rdparty/signup/", retries_taken_name(provider_signup)),
    path("email/", needs_mail(needs_password(ChangeEmailView.as_view()))),
    path("3rdparty/", needs_password(connections)),
    path("password/reset/", needs_mail(AskForLinkView.as_view())),
    re_path(
        r"^password/reset/key/(?P<uidb36>[0-9A-Za-z]+)-(?P<key>.+)/$", NewPasswordView.as_view()
    ),
    path("with/<slug:name>/", leave_for_provider, name="account_provider"),
    path("", include("allauth.urls")),
]
decorate_all(build_provider_urlpatterns(), handles_provider_failure)
# Otherwise the Back button would show these pages to the device's next player.
decorate_all(urlpatterns, never_cache)
