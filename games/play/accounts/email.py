"""Changing an account's one address, `User.email`, and resetting its password by that address.

Another address takes its place only once it is confirmed. allauth treats every one that was typed
as the account's own, and drops the one given at sign-up as soon as a change is asked for.
"""

from typing import Any

from allauth.account import forms, views
from allauth.account.adapter import get_adapter
from allauth.account.internal.flows.email_verification import send_verification_email_to_address
from allauth.account.mixins import NextRedirectMixin
from allauth.account.models import EmailAddress
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.views.generic import FormView


def other_addresses(user: User) -> QuerySet[EmailAddress]:
    addresses: QuerySet[EmailAddress] = EmailAddress.objects.filter(user=user)
    return addresses.exclude(email__iexact=user.email)


def unconfirmed_addresses(user: User) -> QuerySet[EmailAddress]:
    return other_addresses(user).filter(verified=False, primary=False)


def is_confirmed(user: User) -> bool:
    """An address that was given at sign-up or set in the admin starts out unconfirmed."""
    return bool(EmailAddress.objects.filter(user=user, email__iexact=user.email, verified=True))


class ChangeEmailForm(forms.AddEmailForm):  # type: ignore[misc]
    def clean_email(self) -> str:
        """An unconfirmed address may be given again, to have its link sent again."""
        email: str = self.cleaned_data["email"].lower()
        if email == self.user.email.lower() and is_confirmed(self.user):
            raise get_adapter().validation_error("duplicate_email")
        return email

    def save(self, request: HttpRequest) -> EmailAddress:
        email = self.cleaned_data["email"]
        with transaction.atomic():
            other_addresses(self.user).exclude(email=email, verified=False).delete()
            address, _ = EmailAddress.objects.get_or_create(user=self.user, email=email)
        send_verification_email_to_address(request, address)
        return address


class ChangeEmailView(views.EmailView):  # type: ignore[misc]
    form_class = ChangeEmailForm

    def post(self, request: HttpRequest, *args: Any, **options: Any) -> HttpResponse:
        # allauth's other actions can make an unconfirmed address the account's own.
        return FormView.post(self, request, *args, **options)

    def get_context_data(self, **context: Any) -> Any:
        user = self.request.user
        context |= {
            "unconfirmed": unconfirmed_addresses(user).last(),
            "own_is_confirmed": is_confirmed(user),
        }
        return super().get_context_data(**context)


class ResetPasswordForm(forms.ResetPasswordForm):  # type: ignore[misc]
    """Only the account's own address gets the link, and never one that awaits confirmation."""

    users: list[User]

    def clean_email(self) -> str:
        email: str = super().clean_email()
        self.users = [user for user in self.users if user.email.lower() == email.lower()]
        return email


class ForwardsNextMixin(NextRedirectMixin):  # type: ignore[misc]
    """Each step passes `next` on. allauth would go there, and skip the page with the outcome."""

    def get_success_url(self) -> Any:
        return self.passthrough_next_url(str(self.success_url))


class AskForLinkView(ForwardsNextMixin, views.PasswordResetView):  # type: ignore[misc]
    form_class = ResetPasswordForm


class NewPasswordView(ForwardsNextMixin, views.PasswordResetFromKeyView):  # type: ignore[misc]
    pass
