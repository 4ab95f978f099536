"""Where gwap departs from allauth's behaviour."""

import logging
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.utils import filter_users_by_username, passthrough_next_redirect_url
from allauth.core import context
from allauth.core.exceptions import ImmediateHttpResponse
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext_lazy

from games.play.accounts.merging import address_after_sign_in

# Game pages show no messages, so these would appear on some later page, out of place.
HIDDEN_MESSAGES = {"account/messages/logged_in.txt", "account/messages/logged_out.txt"}

logger = logging.getLogger(__name__)


def can_mail() -> bool:
    # If any host name is allowed, whoever asks for a link could choose the site that it leads to.
    return bool(settings.EMAIL_URL) and "*" not in settings.ALLOWED_HOSTS


def no_mail_page(request: HttpRequest, status: int = 200) -> HttpResponse:
    return render(request, "account/no_mail.html", {"failed": can_mail()}, status=status)


class AccountAdapter(DefaultAccountAdapter):  # type: ignore[misc]
    error_messages = DefaultAccountAdapter.error_messages | {
        "too_many_login_attempts": gettext_lazy(
            "Too many wrong passwords. Try again in ten minutes, or get a new password."
        )
    }

    def _get_login_attempts_cache_key(self, request: HttpRequest, **credentials: Any) -> str:
        """The key includes the password's hash, so that setting a new password ends a lockout."""
        name = credentials.get("username", "")
        password = filter_users_by_username(name).values_list("password", flat=True).first()
        return f"login:{name.lower()}:{password}"

    def get_reset_password_from_key_url(self, key: str) -> str:
        link = super().get_reset_password_from_key_url(key)
        return str(passthrough_next_redirect_url(context.request, link, "next"))

    def add_message(
        self, request: HttpRequest, level: int, message_template: Any = None, *args: Any, **kw: Any
    ) -> None:
        if message_template not in HIDDEN_MESSAGES:
            super().add_message(request, level, message_template, *args, **kw)

    def post_login(self, request: HttpRequest, *args: Any, **options: Any) -> HttpResponse:
        response: HttpResponse = super().post_login(request, *args, **options)
        response["Location"] = address_after_sign_in(request, response["Location"])
        return response

    def is_reauthentication_required(self, **_: Any) -> bool:
        """A browser that was left signed in is not enough to add another way into the account."""
        return bool(context.request.user.has_usable_password())

    def get_email_verification_redirect_url(self, email_address: Any) -> str:
        return reverse("account")  # Unlike the list of games, this page shows allauth's message.

    def send_mail(self, *args: Any, **options: Any) -> None:
        if can_mail():
            try:
                super().send_mail(*args, **options)
                return
            except OSError as error:
                logger.error("Cannot send mail: %s", error)
        raise ImmediateHttpResponse(no_mail_page(context.request, status=503))
