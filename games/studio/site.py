from importlib import import_module
from pkgutil import iter_modules
from typing import Any

from allauth.account.adapter import get_adapter
from allauth.core import ratelimit
from django.contrib import admin
from django.contrib.admin.forms import AdminAuthenticationForm
from django.http import HttpRequest, HttpResponse
from django.urls import path

from games.catalog.roles import Ability, may
from games.studio import pages
from games.studio.double_clicks import once
from games.studio.game_pages import PAGES
from games.studio.setup import has_admin
from games.studio.stale_pages import MergingAdmin, refuse_pages_from_before_upgrade

# Designers need not know which package a model lives in.
MENU = ["Game", "Task", "Round", "Participant", "Event", "Job"]
# These are allauth's. Providers are set in the environment, and players manage the rest.
HIDDEN_APPS = {"account", "socialaccount"}


class LimitedLoginForm(AdminAuthenticationForm):
    """Attempts count towards the same rate limit as those on the players' sign-in form."""

    def clean(self) -> dict[str, Any]:
        if self.errors:
            return self.cleaned_data
        adapter = get_adapter()
        if not ratelimit.consume(self.request, action="login"):
            raise adapter.validation_error("rate_limited")
        self.user_cache = adapter.authenticate(self.request, **self.cleaned_data)
        if self.user_cache is None:
            raise self.get_invalid_login_error()
        self.confirm_login_allowed(self.user_cache)
        return self.cleaned_data

    def confirm_login_allowed(self, user: Any) -> None:
        if not may(user, Ability.ENTER):
            super().confirm_login_allowed(user)


class StudioSite(admin.AdminSite):
    site_header = site_title = "gwap studio"
    index_title = "Home"
    enable_nav_sidebar = False  # The list of tasks needs the width.
    login_form = LimitedLoginForm
    login_template = "studio/login.html"

    def has_permission(self, request: HttpRequest) -> bool:
        return super().has_permission(request) or may(request.user, Ability.ENTER)

    def register(self, model_or_iterable: Any, admin_class: Any = None, **options: Any) -> None:
        """Mix MergingAdmin into every admin, including those of Django and of other apps."""
        base = admin_class or admin.ModelAdmin
        merging = type(base.__name__, (MergingAdmin, base), {"__module__": base.__module__})
        super().register(model_or_iterable, merging, **options)

    def admin_view(self, view: Any, cacheable: bool = False) -> Any:
        return super().admin_view(refuse_pages_from_before_upgrade(once(view)), cacheable)

    def get_urls(self) -> list[Any]:
        for module in iter_modules(pages.__path__, f"{pages.__name__}."):
            import_module(module.name)
        ours = [
            path(f"games/<int:game_id>/{page.route}", self.admin_view(page.respond), name=page.name)
            for page in PAGES
        ]
        # view_on_site would tell anyone the link of any game, unlisted ones too.
        stock = [url for url in super().get_urls() if getattr(url, "name", "") != "view_on_site"]
        return [*ours, *stock]

    def login(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return super().login(request, {"has_admin": has_admin(), **(extra_context or {})})

    def get_app_list(self, request: HttpRequest, app_label: str | None = None) -> list[Any]:
        apps = super().get_app_list(request, app_label)
        apps = [app for app in apps if app["app_label"] not in HIDDEN_APPS]
        ours = [app for app in apps if app["models"][0]["object_name"] in MENU]
        if app_label or not ours:
            return apps
        models = [model for app in ours for model in app["models"]]
        models.sort(key=lambda model: MENU.index(model["object_name"]))
        studio = {**ours[0], "name": "Studio", "app_url": models[0]["admin_url"], "models": models}
        return [studio, *(app for app in apps if app not in ours)]
