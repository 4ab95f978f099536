"""allauth's sign-up forms, saying what each field is for."""

from typing import Any

from allauth.account import forms as local
from allauth.socialaccount import forms as social
from django import forms
from django.utils.translation import gettext_lazy as _

HINTS = {
    "username": _("3 to 20 letters from A to Z, digits, dots, dashes or underscores."),
    "email": _("Only for resetting a forgotten password."),
    "password1": _("At least 8 characters, and hard to guess."),
}


class HintedForm(forms.Form):
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["username"].widget.attrs.update(autocapitalize="none", spellcheck="false")
        for name in HINTS.keys() & self.fields.keys():
            self.fields[name].help_text = HINTS[name]


class SignupForm(HintedForm, local.SignupForm):  # type: ignore[misc]
    pass


class SocialSignupForm(HintedForm, social.SignupForm):  # type: ignore[misc]
    pass
