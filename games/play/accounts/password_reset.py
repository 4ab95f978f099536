"""Resetting a password. Every step passes `next` on, so that the last leads back to the game."""

from typing import Any

from allauth.account import forms, views
from allauth.account.mixins import NextRedirectMixin
from django.contrib.auth.models import User


class ResetPasswordForm(forms.ResetPasswordForm):  # type: ignore[misc]
    """Only the account's own address gets the link, and never one that awaits confirmation."""

    users: list[User]

    def clean_email(self) -> str:
        email: str = super().clean_email()
        self.users = [user for user in self.users if user.email.lower() == email.lower()]
        return email


class ForwardsNextMixin(NextRedirectMixin):  # type: ignore[misc]
    """allauth would go straight to `next`, and skip the page that says what happened."""

    def get_success_url(self) -> Any:
        return self.passthrough_next_url(str(self.success_url))


class AskForLinkView(ForwardsNextMixin, views.PasswordResetView):  # type: ignore[misc]
    form_class = ResetPasswordForm


class NewPasswordView(ForwardsNextMixin, views.PasswordResetFromKeyView):  # type: ignore[misc]
    pass
